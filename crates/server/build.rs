//! Builds the web app, which the server embeds.

use std::path::{Path, PathBuf};
use std::process::{Command, exit};
use std::{env, fs};

fn main() {
    // A web app that was built elsewhere, for builds that have no Node.
    println!("cargo::rerun-if-env-changed=ROWLOOM_WEB_DIST");
    let built = env::var_os("ROWLOOM_WEB_DIST").map_or_else(build_web_app, PathBuf::from);
    if !built.join("index.html").is_file() {
        fail(&format!("There is no index.html in {}.", built.display()));
    }
    if env::var_os("ROWLOOM_WEB_DIST").is_some() {
        println!("cargo::rerun-if-changed={}", built.display());
    }
    println!("cargo::rustc-env=ROWLOOM_EMBEDDED_WEB={}", built.display());
}

fn build_web_app() -> PathBuf {
    let web = Path::new(&env::var_os("CARGO_MANIFEST_DIR").expect("cargo sets it")).join("../../web");
    let out = Path::new(&env::var_os("OUT_DIR").expect("cargo sets it")).join("web");
    for entry in fs::read_dir(&web).expect("the web folder is part of the source").flatten() {
        if !["node_modules", "dist"].iter().any(|made| entry.file_name() == *made) {
            println!("cargo::rerun-if-changed={}", entry.path().display());
        }
    }
    let modified = |path: &str| fs::metadata(web.join(path)).and_then(|about| about.modified()).ok();
    if modified("node_modules/.package-lock.json") < modified("package-lock.json") {
        npm(&web, &["ci", "--include=dev", "--no-audit", "--no-fund"]);
    }
    npm(&web, &["run", "build", "--", "--emptyOutDir", "--outDir", &out.to_string_lossy()]);
    out
}

fn npm(folder: &Path, arguments: &[&str]) {
    let program = if cfg!(windows) { "npm.cmd" } else { "npm" };
    match Command::new(program).args(arguments).current_dir(folder).stdout(std::io::stderr()).status() {
        Ok(status) if status.success() => {}
        Ok(_) => {
            fail(&format!("`npm {}` failed; its output is below. Rowloom needs Node.js 20.19 or newer.", arguments[0]))
        }
        Err(_) => fail(
            "Building Rowloom needs Node.js 20.19 or newer for its web app, but `npm` was not found. Install it from https://nodejs.org and build again.",
        ),
    }
}

fn fail(message: &str) -> ! {
    println!("cargo::error={message}");
    exit(1)
}

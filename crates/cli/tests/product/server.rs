//! The HTTP API, on a real server with real worker processes.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::{Value as Json, json};
use ureq::http::{HeaderMap, Request};

use crate::cases::render;
use crate::desk::{Desk, TOKEN, eventually};
use crate::large::{endless, is_writing};

pub struct Served {
    pub process: Child,
    link: String,
    pub origin: String,
}

pub struct Reply {
    pub status: u16,
    headers: HeaderMap,
    pub body: String,
}

impl Reply {
    #[track_caller]
    pub fn json(&self) -> Json {
        serde_json::from_str(&self.body).unwrap_or_else(|_| panic!("{}: {}", self.status, self.body))
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }

    #[track_caller]
    pub fn refusal(&self) -> (u16, String) {
        (self.status, self.json()["notices"].as_array().unwrap().iter().find(|notice| notice["level"] == "error").unwrap()["code"].as_str().unwrap().into())
    }
}

impl Served {
    pub fn start(desk: &Desk) -> Self {
        Self::by(&mut desk.command(&["serve", "--port", "0", "--no-open"]))
    }

    pub fn by(command: &mut Command) -> Self {
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let link = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { process, origin: link.split_once("/?").unwrap().0.to_owned(), link }
    }

    fn bare(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &str) -> Reply {
        let agent: ureq::Agent =
            ureq::Agent::config_builder().http_status_as_error(false).max_redirects(0).proxy(None).build().into();
        let request = Request::builder().method(method).uri(format!("{}{path}", self.origin));
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let reply =
            if method == "GET" { agent.run(request.body(()).unwrap()) } else { agent.run(request.body(body).unwrap()) };
        let (parts, mut body) = reply.unwrap().into_parts();
        Reply { status: parts.status.as_u16(), headers: parts.headers, body: body.read_to_string().unwrap() }
    }

    pub fn ask(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &str) -> Reply {
        self.bare(method, path, &[headers, &[("authorization", &format!("Bearer {TOKEN}"))]].concat(), body)
    }

    pub fn get(&self, path: &str) -> Reply {
        self.ask("GET", path, &[], "")
    }

    pub fn post(&self, path: &str, body: &Json) -> Reply {
        self.ask("POST", path, &[], &body.to_string())
    }

    pub fn preview(&self, desk: &Desk, node: &str) -> Reply {
        self.post("/api/preview", &json!({"workflow": desk.flow, "node": node}))
    }

    pub fn start_run(&self, desk: &Desk) -> String {
        format!("/api/runs/{}", self.post("/api/runs", &json!({"workflow": desk.flow})).json()["id"].as_str().unwrap())
    }

    /// Every event from now until the run has finished.
    fn events(&self, run: &str) -> Vec<Json> {
        self.get(&format!("{run}/events"))
            .body
            .lines()
            .filter_map(|line| serde_json::from_str(line.strip_prefix("data:")?).ok())
            .collect()
    }

    pub fn report(&self, run: &str) -> Json {
        self.events(run).pop().unwrap()["report"].take()
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

#[test]
fn every_route_but_health_needs_the_token() {
    let server = Served::start(&Desk::new());
    for (path, methods) in server.get("/api/openapi.json").json()["paths"].as_object().unwrap() {
        for method in methods.as_object().unwrap().keys().map(|method| method.to_uppercase()) {
            for headers in [&[][..], &[("authorization", "Bearer wrong")]] {
                let status = server.bare(&method, &path.replace(['{', '}'], ""), headers, "").status;
                assert_eq!(status, if path == "/api/health" { 200 } else { 401 }, "{method} {path}");
            }
        }
    }
}

#[test]
fn the_link_sets_a_cookie_that_only_this_page_can_use() {
    let server = Served::start(&Desk::new());
    assert_eq!(server.bare("GET", "/?token=wrong", &[], "").status, 401);
    let welcome = server.bare("GET", &format!("//w/orders?token={TOKEN}"), &[], "");
    assert_eq!(welcome.header("location"), "/w/orders");
    assert!(["HttpOnly", "SameSite=Strict"].iter().all(|flag| welcome.header("set-cookie").contains(flag)));
    let cookie = ("cookie", welcome.header("set-cookie").split(';').next().unwrap());
    assert_eq!(server.bare("GET", "/api/nodes", &[cookie, ("origin", &server.origin)], "").status, 200);
    assert_eq!(
        server.bare("POST", "/api/runs", &[cookie, ("origin", "http://127.0.0.1:1")], "").refusal(),
        (403, "access.origin".into())
    );
    let page = server.bare("GET", "/w/orders", &[], "");
    assert!(page.body.contains("<script") && page.header("content-security-policy").starts_with("default-src 'self'"));
}

#[test]
fn only_its_own_names_are_answered() {
    let desk = Desk::new();
    let server =
        Served::by(&mut desk.command(&["serve", "--port", "0", "--no-open", "--allow-host", "Prep.example:8443"]));
    for (host, status) in [
        ("localhost:1", 200),
        ("[::1]:1", 200),
        ("PREP.example", 200),
        ("other.example", 403),
        ("localhost.example", 403),
    ] {
        assert_eq!(server.ask("GET", "/api/nodes", &[("host", host)], "").status, status, "{host}");
    }
    let proxied = server.bare(
        "GET",
        &format!("/?token={TOKEN}"),
        &[("host", "prep.example"), ("x-forwarded-proto", "https")],
        "",
    );
    assert!(proxied.header("set-cookie").contains("Secure"));
}

#[test]
fn a_partition_value_cannot_lead_out_of_its_folder() {
    let mut desk = Desk::new();
    desk.write("a.csv", "p,n\n../../../outside,1\n");
    desk.node("save", "output", &["a"], json!({"path": "out", "format": "csv", "partition_by": ["p"]}));
    let server = Served::start(&desk);
    assert_eq!(server.report(&server.start_run(&desk))["status"], "ok");
    assert_eq!(desk.files().iter().filter(|file| file.starts_with("out/")).count(), 2);
    assert_eq!(desk.json(&["show", "out"])["rows"], json!([["1", "../../../outside"]]));
}

#[test]
fn the_token_is_made_once_and_kept_private() {
    let desk = Desk::new();
    let link = || {
        Served::by(desk.command(&["serve", "..", "--port", "0", "--no-open"]).env_remove("ROWLOOM_TOKEN"))
            .link
            .split_once('=')
            .unwrap()
            .1
            .to_owned()
    };
    let token = link();
    assert!(token.len() >= 32 && link() == token);
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&desk.path("../state/token").metadata().unwrap()) & 0o077, 0);
    let whole_home = Served::by(&mut desk.command(&["serve", "..", "--port", "0", "--no-open"]));
    assert_eq!(whole_home.get("/api/files/content?path=state/token").refusal(), (403, "path.private".into()));
}

#[test]
fn nothing_outside_the_workspace_is_read_or_written() {
    let mut desk = Desk::new();
    desk.write("../outside/secret.csv", "n\n424242\n");
    desk.write("a.csv", "n\n1\n");
    let mut escapes = vec![
        "../outside/secret.csv".to_owned(),
        "absent/../../outside/secret.csv".into(),
        desk.path("../outside/secret.csv").display().to_string(),
    ];
    #[cfg(unix)]
    for (link, target, path) in [
        ("door", "../outside", "door/secret.csv"),
        ("link.csv", "../outside/secret.csv", "link.csv"),
        ("new.csv", "../outside/new.csv", "new.csv"),
    ] {
        std::os::unix::fs::symlink(target, desk.path(link)).unwrap();
        escapes.push(path.into());
    }
    let server = Served::start(&desk);
    for path in &escapes {
        desk.flow = json!({"version": 1, "parameters": {"p": path}, "nodes": [], "edges": []});
        desk.node("save", "output", &["a"], json!({"path": "${p}"}));
        assert_eq!(server.report(&server.start_run(&desk))["notices"][0]["code"], "path.outside", "{path}");
        desk.node("s", "source", &[], json!({"path": "${p}"}));
        assert_eq!(server.preview(&desk, "s").refusal(), (403, "path.outside".into()), "{path}");
        assert_eq!(server.get(&format!("/api/files/content?path={}", path.replace('\\', "/"))).status, 403, "{path}");
    }
    for pattern in ["../*/*.csv", "*/secret.csv", "**/*.csv", "*/../../outside/*.csv", "."] {
        desk.node("s", "source", &[], json!({"path": pattern}));
        assert!(!server.preview(&desk, "s").body.contains("424242"), "{pattern}");
    }
    assert_eq!(server.get("/api/files").json().as_array().unwrap().len(), 1);
    assert_eq!(std::fs::read_dir(desk.path("../outside")).unwrap().count(), 1);

    desk.node("s", "source", &[], json!({"path": "../outside/secret.csv"}));
    let allowing = Served::by(&mut desk.command(&["serve", "--port", "0", "--no-open", "--allow", "../outside"]));
    assert_eq!(allowing.preview(&desk, "s").json()["rows"], json!([["424242"]]));
}

#[test]
fn saving_is_stable_and_never_overwrites_unseen_work() {
    let desk = Desk::new();
    let server = Served::start(&desk);
    let save = |tag: &[(&str, &str)], body: &str| server.ask("PUT", "/api/workflows/my%20flow", tag, body);
    let first = save(
        &[],
        r#"{"version": 1, "nodes": [{"id": "u", "type": "union", "config": {"match": "name", "inputs": 3}, "position": {"x": 4, "y": 0.5}}]}"#,
    );
    let saved = desk.read("my flow.json");
    assert!(first.status == 201 && saved.contains("\"x\": 4,"));
    let reordered = r#"{"edges": [], "nodes": [{"position": {"y": 0.5, "x": 4}, "config": {"inputs": 3, "match": "name"}, "type": "union", "id": "u"}], "version": 1}"#;
    assert_eq!(save(&[], reordered).refusal(), (428, "workflow.exists".into()));
    assert_eq!(save(&[("if-match", first.header("etag"))], reordered).header("etag"), first.header("etag"));
    assert_eq!(desk.read("my flow.json"), saved);

    desk.write("my flow.json", saved.replace("3", "4"));
    assert_eq!(save(&[("if-match", first.header("etag"))], reordered).refusal(), (412, "workflow.stale".into()));
    assert_eq!(server.get("/api/workflows/my%20flow").json()["nodes"][0]["config"]["inputs"], 4);
    desk.write("data.json", "[1]");
    let names: Vec<Json> =
        server.get("/api/workflows").json().as_array().unwrap().iter().map(|entry| entry["name"].clone()).collect();
    assert_eq!(names, ["my flow", "flow"]);
    assert_eq!(server.get("/api/workflows/absent").status, 404);
    assert_eq!(server.ask("PUT", "/api/workflows/..%2Fout", &[], reordered).refusal(), (400, "request.name".into()));
}

#[test]
fn an_upload_never_replaces_a_different_file_unasked() {
    let desk = Desk::new();
    let server = Served::start(&desk);
    let upload = |query: &str, body| server.ask("POST", &format!("/api/files?name={query}"), &[], body);
    let paths = [
        ("a.csv", "n\n1\n"),
        ("a.csv", "n\n1\n"),
        ("a.csv", "n\n2\n"),
        ("a.csv", "n\n2\n"),
        ("a.csv&replace=true", "n\n3\n"),
    ];
    assert_eq!(
        paths.map(|(query, body)| upload(query, body).json()["path"].take()),
        ["data/a.csv", "data/a.csv", "data/a_2.csv", "data/a_2.csv", "data/a.csv"]
    );
    assert_eq!(upload("..%2Fa.csv", "").refusal(), (400, "request.name".into()));
    assert_eq!(desk.files(), ["data", "data/a.csv", "data/a_2.csv", "flow.json"]);
    let download = server.get("/api/files/content?path=data/a.csv");
    assert!(download.body == "n\n3\n" && download.header("content-disposition").starts_with("attachment"));

    assert_eq!(upload("a.csv&keep_name=true", "n\n4\n").refusal(), (409, "file.exists".into()));
    let paths = [("a.csv&keep_name=true", "n\n3\n"), ("b.1.csv.gz", "1"), ("b.1.csv.gz", "2"), ("c", "1"), ("c", "2")];
    assert_eq!(
        paths.map(|(query, body)| upload(query, body).json()["path"].take()),
        ["data/a.csv", "data/b.1.csv.gz", "data/b.1_2.csv.gz", "data/c", "data/c_2"]
    );
}

#[test]
fn a_folder_is_uploaded_whole_or_not_at_all() {
    let desk = Desk::new();
    let server = Served::start(&desk);
    let send = |query: &str, files: &[&str], text: &str, end: &str| {
        let part = |name| {
            format!("--x\r\nContent-Disposition: form-data; name=\"file\"; filename=\"{name}\"\r\n\r\n{text}\r\n")
        };
        let form = String::from_iter(files.iter().map(part)) + end;
        server.ask(
            "POST",
            &format!("/api/folders?name={query}"),
            &[("content-type", "multipart/form-data; boundary=x")],
            &form,
        )
    };
    let upload = |query, files, text| send(query, files, text, "--x--\r\n");
    let read = |path: &str| server.get(&format!("/api/files/content?path=data/{path}")).body;

    assert_eq!(upload("s", &["a.csv", "März/b.csv"], "1").json()["path"], "data/s");
    let before = desk.files();
    for query in ["new", "s&replace=true"] {
        for files in [&["a.csv", "../c.csv"], &["a.csv", ".git/c.csv"], &["a.csv", "/c.csv"], &["a.csv", "c?.csv"]] {
            assert_eq!(upload(query, files, "2").refusal(), (400, "request.name".into()), "{files:?}");
        }
        assert_eq!(send(query, &["a.csv", "c.csv"], "2", "").refusal(), (400, "request.invalid".into()));
    }
    assert_eq!(upload("s&replace=true", &["a.csv", "März"], "2").refusal().1, "output.occupied");
    assert_eq!((desk.files(), read("s/a.csv")), (before, "1".into()));

    assert_eq!(upload("s", &["c.csv"], "3").json()["path"], "data/s_2");
    assert_eq!(upload("s&replace=true", &["a.csv", "x/d.csv"], "4").json()["path"], "data/s");
    assert_eq!(["s/a.csv", "s/x/d.csv", "s/M%C3%A4rz/b.csv", "s_2/c.csv"].map(read), ["4", "4", "1", "3"]);
    assert!(desk.files().iter().all(|path| !path.contains("/.")));
}

#[test]
fn a_half_built_workflow_still_has_ports_columns_and_counts() {
    let mut desk = Desk::new();
    desk.write("a.csv", "k;v\n1;x\n1;7\n");
    desk.node("once", "unique", &["a"], json!({"columns": ["k"]}));
    desk.node("bad", "manage_columns", &["a"], json!({"types": {"v": "integer"}}));
    desk.node("after", "unique", &["bad"], json!({}));
    desk.node("open", "union", &["a"], json!({"inputs": 3, "mach": "name"}));
    let (server, body) = (Served::start(&desk), json!({"workflow": desk.flow}));
    assert_eq!(server.post("/api/outline", &body).json()["nodes"]["open"]["inputs"], json!(["1", "2", "3"]));

    let checked = server.post("/api/check", &body).json();
    assert_eq!(checked["nodes"]["a"]["detected"]["delimiter"], ";");
    assert_eq!(checked["nodes"]["open"]["inputs"][0]["columns"][0], json!({"name": "k", "type": "integer"}));
    assert_eq!(checked["nodes"]["open"]["outputs"], json!([{"name": "out"}]));

    let counted = server.post("/api/counts", &body).json();
    assert_eq!(counted["nodes"]["once"]["ports"], json!({"unique": {"rows": 1}, "duplicates": {"rows": 1}}));
    assert_eq!(counted["nodes"]["after"]["ports"], json!({}));
    let errors = counted["notices"].as_array().unwrap().iter().filter(|notice| notice["level"] == "error");
    let errors: Vec<String> =
        errors.map(|notice| format!("{} {}", notice["node"], notice["code"]).replace('"', "")).collect();
    assert_eq!(errors, ["bad type.misfit", "open config.unknown", "open node.unconnected"]);

    assert_eq!(render(&server.preview(&desk, "once").json()), "k:integer|v:text\n1|x\n");
    assert_eq!(server.preview(&desk, "after").refusal(), (422, "type.misfit".into()));
    assert_eq!(server.preview(&desk, "nobody").refusal(), (422, "node.unknown".into()));
    assert_eq!(server.ask("POST", "/api/preview", &[], "{").refusal(), (400, "request.invalid".into()));
    let beyond = server
        .post("/api/preview", &json!({"workflow": desk.flow, "node": "a", "offset": u64::MAX, "limit": 5}))
        .json();
    assert_eq!((&beyond["rows"], &beyond["total_rows"]), (&json!([]), &json!(2)));
}

#[test]
fn a_run_reports_what_it_wrote_even_to_a_late_listener() {
    let mut desk = Desk::new();
    desk.write("a.csv", "n\n1\n");
    desk.node("save", "output", &["a"], json!({"path": "out/b.csv"}));
    let server = Served::start(&desk);
    assert_eq!(server.preview(&desk, "save").json()["rows"], json!([["1"]]));
    assert!(!desk.path("out").exists());
    let run = server.start_run(&desk);
    assert_eq!(server.report(&run)["outputs"], json!([{"node": "save", "path": "out/b.csv", "rows": 1}]));
    assert_eq!((server.report(&run)["status"].as_str(), desk.read("out/b.csv").as_str()), (Some("ok"), "n\n1\n"));
}

#[test]
fn a_long_run_shows_progress_lets_previews_pass_and_can_be_stopped() {
    let desk = endless();
    let server = Served::start(&desk);
    let run = server.start_run(&desk);
    let events = std::thread::scope(|scope| {
        let events = scope.spawn(|| server.events(&run));
        eventually("the run is writing", || is_writing(&desk));
        assert_eq!(server.preview(&desk, "a").json()["total_rows"], 30_000);
        std::thread::sleep(std::time::Duration::from_millis(500));
        assert_eq!(server.post(&format!("{run}/cancel"), &json!({})).status, 204);
        events.join().unwrap()
    });
    assert!(events.iter().any(|event| event["message"] == "Writing out.csv"), "{events:?}");
    assert_eq!(events.last().unwrap()["report"]["status"], "cancelled");
    assert_eq!(
        (desk.files(), desk.read("out.csv")),
        (vec!["a.csv".into(), "flow.json".into(), "out.csv".into()], "old\n".into())
    );
}

#[cfg(target_os = "linux")]
#[test]
fn the_server_outlives_its_workers() {
    let desk = endless();
    let server = Served::start(&desk);
    let run = server.start_run(&desk);
    eventually("the run is writing", || is_writing(&desk));
    let parent = format!("PPid:\t{}\n", server.process.id());
    let is_worker = |process: &std::fs::DirEntry| {
        std::fs::read_to_string(process.path().join("status")).is_ok_and(|status| status.contains(&parent))
    };
    let workers: Vec<_> = std::fs::read_dir("/proc").unwrap().flatten().filter(is_worker).collect();
    assert_eq!(workers.len(), 2);
    for worker in &workers {
        assert!(
            Command::new("sh")
                .args(["-c", &format!("kill -KILL {}", worker.file_name().display())])
                .status()
                .unwrap()
                .success()
        );
    }
    assert_eq!(server.report(&run)["notices"][0]["code"], "worker.stopped");
    assert!(!is_writing(&desk) && desk.read("out.csv") == "old\n");
    eventually("previews work again", || server.preview(&desk, "a").status == 200);
}

#[test]
fn of_two_servers_on_one_workspace_only_one_accepts_a_save() {
    let desk = Desk::new();
    let servers = [Served::start(&desk), Served::start(&desk)];
    let named = |name: String| json!({"version": 1, "name": name, "nodes": []}).to_string();
    assert_eq!(servers[0].ask("PUT", "/api/workflows/w", &[], &named("first".into())).status, 201);
    for round in 0..40 {
        let (tag, start) = (servers[0].get("/api/workflows/w").header("etag").to_owned(), std::sync::Barrier::new(2));
        let save = |side: usize| {
            start.wait();
            servers[side]
                .ask("PUT", "/api/workflows/w", &[("if-match", &tag)], &named(format!("{round} {side}")))
                .status
        };
        let mut statuses = std::thread::scope(|scope| {
            let other = scope.spawn(|| save(1));
            [save(0), other.join().unwrap()]
        });
        statuses.sort_unstable();
        assert_eq!(statuses, [200, 412]);
    }
}

#[test]
fn a_served_workflow_leaves_hidden_files_and_files_of_another_kind_alone() {
    let mut desk = Desk::new();
    let theirs = [
        (".git/config", "[core]\n", "path.hidden"),
        ("sub/../.env", "KEY=1\n", "path.hidden"),
        ("notes.docx", "PK\u{3}\u{4}\0", "output.occupied"),
        ("notes.md", "# Notes\n", "output.occupied"),
        ("list.json", "[{\"n\": 1}]", "output.occupied"),
    ];
    theirs.iter().for_each(|(path, content, _)| desk.write(path, content));
    desk.write("a.csv", "n\n1\n");
    let server = Served::start(&desk);
    for (path, content, code) in theirs {
        desk.node("o", "output", &["a"], json!({"path": path, "format": "csv"}));
        let report = server.report(&server.start_run(&desk));
        assert_eq!((&report["notices"][0]["code"], &*desk.read(path)), (&json!(code), content), "{path}");
    }
    for (path, format) in
        [("a.dat", "csv"), ("b.dat", "json"), ("c.dat", "parquet"), ("d.dat", "xlsx"), ("e.dat", "arrow")]
    {
        desk.node("o", "output", &["a"], json!({"path": path, "format": format}));
        let statuses = [(); 2].map(|()| server.report(&server.start_run(&desk))["status"].take());
        assert_eq!(statuses, ["ok", "ok"], "{path}");
    }
    assert_eq!(server.get("/api/files/content?path=.env").refusal(), (403, "path.hidden".into()));
    desk.node("a", "source", &[], json!({"path": ".git/config", "format": "csv"}));
    assert_eq!(server.preview(&desk, "a").refusal(), (403, "path.hidden".into()));
    let allowed = Served::by(&mut desk.command(&["serve", "--port", "0", "--no-open", "--allow", ".git"]));
    assert_eq!(allowed.preview(&desk, "a").status, 200);
}

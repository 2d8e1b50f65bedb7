//! The `rowloom` command.

mod arguments;
mod commands;
mod job;
mod report;
mod terminal;

use std::process::ExitCode;

use rowloom_engine::Failure;
use rowloom_plan::Notice;

use arguments::{Arguments, Command};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Room for the deepest syntax that the limits on formulas allow. Only what is used takes memory.
const STACK_BYTES: usize = 256 << 20;

/// Why a command ends with a status other than 0.
enum Exit {
    Failed(Failure),
    WrongCall(Box<Notice>),
}

impl<F: Into<Failure>> From<F> for Exit {
    fn from(failure: F) -> Self {
        Self::Failed(failure.into())
    }
}

fn main() -> ExitCode {
    let command = Arguments::read().command;
    if let Some(threads) = command.threads() {
        for pool in ["POLARS_MAX_THREADS", "RAYON_NUM_THREADS"] {
            #[expect(unsafe_code, reason = "Polars takes its number of threads only from the environment")]
            // SAFETY: no other thread has started yet.
            unsafe {
                std::env::set_var(pool, threads.to_string());
            }
        }
    }
    let outcome = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(2)
        .thread_stack_size(STACK_BYTES)
        .enable_all()
        .build()
        .map_err(|fault| Notice::internal(fault).into());
    let outcome = outcome.and_then(|runtime| {
        let outcome = runtime.block_on(dispatch(command));
        // Blocking work that was given up on must not hold the exit back. Idle threads are still waited for, since
        // glibc can crash if a thread is detached just as it ends.
        runtime.shutdown_timeout(std::time::Duration::from_millis(250));
        outcome
    });
    let (status, notices) = match outcome {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Exit::Failed(failure)) => (1, failure.notices),
        Err(Exit::WrongCall(notice)) => (2, vec![*notice]),
    };
    terminal::print_notices(&notices);
    ExitCode::from(status)
}

async fn dispatch(command: Command) -> Result<(), Exit> {
    match command {
        Command::Serve(arguments) => commands::serve(arguments).await,
        Command::Run(arguments) => commands::run(arguments).await,
        Command::Show(arguments) => commands::show(arguments).await,
        Command::Check(arguments) => commands::check(arguments).await,
        Command::Trace(arguments) => commands::trace(arguments).await,
        Command::Export(arguments) => commands::export(arguments).await,
        Command::Watch(arguments) => commands::watch(arguments).await,
        Command::Pai(arguments) => commands::pai(arguments).await,
        Command::Clean(arguments) => commands::clean(&arguments),
        Command::Connection(command) => commands::connection(command).await,
        Command::Schema => print(format!("{:#}\n", rowloom_server::workflow_schema()).as_bytes()),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut <Arguments as clap::CommandFactory>::command(), "rowloom", &mut script);
            print(&script)
        }
        Command::Worker => {
            rowloom_engine::worker::serve().await;
            Ok(())
        }
    }
}

fn print(bytes: &[u8]) -> Result<(), Exit> {
    Ok(terminal::unless_closed(terminal::emit(bytes))?)
}

mod clean;
mod run;
mod serve;
mod show;

pub use clean::clean;
pub use run::{check, run};
pub use serve::serve;
pub use show::show;

use rowloom_connectors::files::{Scope, cannot};
use rowloom_engine::lifecycle;
use rowloom_plan::counted;

use crate::Exit;
use crate::arguments::Clean;
use crate::terminal::{emit, harmless, say};

pub fn clean(Clean { folder, dry_run }: &Clean) -> Result<(), Exit> {
    let expired = lifecycle::expired(Scope::anywhere(folder)?.base());
    for output in &expired {
        let name = output.path.to_string_lossy();
        if !dry_run {
            output.delete().map_err(cannot("delete", &name))?;
        }
        emit(format!("{}\n", harmless(&name)).as_bytes())?;
    }
    say(&format!(
        "{} {}.",
        if *dry_run { "Would delete" } else { "Deleted" },
        counted(expired.len() as u64, "expired output")
    ));
    Ok(())
}

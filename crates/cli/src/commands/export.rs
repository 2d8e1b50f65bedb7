use rowloom_engine::{Answer, Question, Task, View};
use rowloom_plan::{Dialect, Notice};
use rowloom_workflow::Workflow;

use super::show::named_or_last;
use crate::Exit;
use crate::arguments::{Export, SqlFor};
use crate::job::{Setup, read_file};
use crate::terminal::print_notices;

pub async fn export(Export { file, port, to, work }: Export) -> Result<(), Exit> {
    let setup = Setup::new(Workflow::parse(&read_file(&file)?)?, file.parent(), &work)?;
    let dialect = match to {
        SqlFor::Duckdb => Dialect::Duckdb,
        SqlFor::Spark => Dialect::Spark,
    };
    let job =
        setup.job(Task::Ask(named_or_last(port.as_deref(), &setup.workflow)?, Question::Sql(View::default(), dialect)));
    let Answer::Sql(printed) = setup.supervise(setup.engine.perform(&job, &setup.control)).await? else {
        return Err(Notice::internal("the engine answered another question").into());
    };
    print_notices(&printed.notices);
    crate::print((printed.sql + "\n").as_bytes())
}

//! The table of `--time`, in nvcc's columns.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use warpcc_frontend::Side;

use crate::error::{Error, Result};
use crate::output;
use crate::plan::{Action, Step};

const HEADING: &str = "source file name , phase name , phase input files , phase output file , \
                       arch , tool, metric , unit\n";

/// Adds a row for each step and one for the whole command. A new table gets its heading first.
pub fn append<'a>(
    table: &Path,
    steps: impl Iterator<Item = (&'a Step, Duration)>,
    total: Duration,
) -> Result<()> {
    let mut rows = String::new();
    for (step, time) in steps {
        let source = step.source.as_deref().map(cell).unwrap_or_default();
        let (phase, input, arch) = columns(&step.action);
        let input = input.map(cell).unwrap_or_default();
        rows += &row([&source, phase, &input, &cell(&step.output), &arch], time);
    }
    rows += &row(["", "warpcc (total)", "", "", ""], total);

    if table == Path::new(output::STANDARD_OUTPUT) {
        return output::print(format!("{HEADING}{rows}"));
    }
    // Parallel compiles may share the table, so it is locked and each writes once.
    let written = File::options().create(true).append(true).open(table).and_then(|mut file| {
        let _ = file.lock();
        let heading = if file.metadata()?.len() == 0 { HEADING } else { "" };
        file.write_all(format!("{heading}{rows}").as_bytes())
    });
    written.map_err(Error::file("write", table))
}

/// The phase's name, its main input and its architecture.
fn columns(action: &Action) -> (&'static str, Option<&Path>, String) {
    match action {
        Action::Pass { file, side: Side::Device(arch), .. } => {
            ("device pass", Some(file), format!("compute_{arch}"))
        }
        Action::Pass { file, .. } => ("host pass", Some(file), String::new()),
        Action::Assemble { ptx, arch, .. } => ("assembler", Some(ptx), format!("sm_{arch}")),
        Action::Retarget { ptx, arch, .. } => ("shared pass", Some(ptx), format!("compute_{arch}")),
        Action::Lower { ptx, .. } => ("lowering", Some(ptx), String::new()),
        Action::Pack { .. } => ("fat binary", None, String::new()),
        #[cfg(feature = "cpu-code")]
        Action::Cpu(action) => action.columns(),
        Action::Attach { object, .. } => ("attach", Some(object), String::new()),
        Action::Seal { object, .. } => ("attach", Some(object), String::new()),
        Action::Gather { .. } => ("archive search", None, String::new()),
        Action::Link { arch, .. } => ("device link", None, format!("sm_{arch}")),
        Action::Adopt { edited, .. } => ("edited PTX", Some(edited), String::new()),
        Action::Embed { image, .. } => ("embedding", Some(image), String::new()),
        Action::Rule { .. } => ("dependencies", None, String::new()),
        Action::Tool { purpose, .. } => (purpose, None, String::new()),
        Action::Copy { from } | Action::Deliver { from } => ("copy", Some(from), String::new()),
    }
}

fn row(cells: [&str; 5], time: Duration) -> String {
    format!("{} , warpcc , {:.4} , ms\n", cells.join(" , "), time.as_secs_f64() * 1000.0)
}

fn cell(path: &Path) -> String {
    let text = path.to_string_lossy();
    if text.contains([',', '"', '\n']) {
        format!("\"{}\"", text.replace('"', "\"\""))
    } else {
        text.into()
    }
}

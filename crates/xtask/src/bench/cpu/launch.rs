//! What an empty launch costs, beside an empty parallel region and PoCL's empty launch.

use anyhow::Result;

use super::program::{Program, side_by_side};
use super::table::{print_figures, print_row};

pub fn run(programs: [&Program; 3]) -> Result<()> {
    println!("\n== Microseconds for an empty launch: waited for, and one of many in a queue");
    print_row("", ["ours", "OpenMP", "PoCL"]);
    for row in side_by_side(programs.map(|program| (program, 1.0)), "launch")? {
        print_figures(&row[0].name, row.iter().map(|found| 1e6 * found.seconds));
    }
    Ok(())
}

//! Whether time is linear in the size, and memory independent of the grid.

use anyhow::Result;

use super::program::{Program, side_by_side};
use super::table::{print_figures, print_row};

const FACTOR: f64 = 10.0;

/// OpenMP's growth shows how much is due to the caches.
pub fn time([ours, openmp]: [&Program; 2], workloads: &[String], scale: f64) -> Result<()> {
    println!("\n== Milliseconds at 1 and {FACTOR} times the work, and the growth of the time");
    print_row("", ["small", "large", "growth", "OpenMP's"]);
    let large = FACTOR * scale;
    let runs = [(ours, scale), (ours, large), (openmp, scale), (openmp, large)];
    for workload in workloads {
        for row in side_by_side(runs, workload)? {
            let times: Vec<_> = row.iter().map(|found| 1e3 * found.seconds).collect();
            let figures = [times[0], times[1], times[1] / times[0], times[3] / times[2]];
            print_figures(&row[0].name, figures);
        }
    }
    Ok(())
}

pub fn memory(ours: &Program, scale: f64) -> Result<()> {
    println!("\n== A kernel with a tiny buffer, at 10^4 and 10^7 blocks times the scale ({scale})");
    print_row("", ["ms", "peak MiB"]);
    // Compiling takes memory too, so it is done by a process that is not counted.
    ours.measure_one("grid_1e4", scale)?;
    for name in ["grid_1e4", "grid_1e7"] {
        let found = ours.measure_one(name, scale)?;
        print_figures(name, [1e3 * found.seconds, found.peak_kib / 1024.0]);
    }
    Ok(())
}

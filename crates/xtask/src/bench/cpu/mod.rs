//! `cargo xtask bench cpu`: CUDA kernels on the CPU device, beside OpenMP and PoCL.

mod build;
mod growth;
mod launch;
mod program;
mod scaling;
mod speed;
mod table;

use anyhow::Result;

use self::build::Builder;
use crate::compilers::Compilers;

#[derive(clap::Args)]
#[command(next_help_heading = "For `cpu`")]
pub struct Options {
    /// The tables to print
    #[arg(long, value_delimiter = ',', default_value = "speed,launch,interpreter")]
    tables: Vec<Table>,
    /// Only the workloads whose files in benchmarks/cpu/problems have one of these in their names
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    only: Vec<String>,
    /// Multiply the work of each workload
    #[arg(long, default_value_t = 1.0, value_name = "FACTOR")]
    scale: f64,
    /// Build without --multicore, so that kernels are compiled at their first launch
    #[arg(long)]
    jit: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Table {
    /// Each workload beside OpenMP and PoCL, and the streaming ones beside memory bandwidth
    Speed,
    /// What an empty launch costs
    Launch,
    /// Native code beside the interpreter
    Interpreter,
    /// Time at ten times the size, and memory at a thousand times the grid
    Growth,
    /// Speed on 1 to 16 cores; also packs this for a machine that has more
    Scaling,
}

pub fn run(compilers: &Compilers, options: &Options, rounds: usize) -> Result<()> {
    let builder = Builder::new(compilers, options, rounds)?;
    let (workloads, scale) = (builder.workloads(), options.scale);
    for table in &options.tables {
        match table {
            Table::Speed => speed::beside_others(builder.all()?, workloads, scale)?,
            Table::Launch => launch::run(builder.all()?)?,
            Table::Interpreter => speed::beside_interpreter(builder.cuda()?, workloads, scale)?,
            Table::Growth => {
                growth::time([builder.cuda()?, builder.openmp()?], workloads, scale)?;
                growth::memory(builder.cuda()?, scale)?;
            }
            Table::Scaling => scaling::run(&builder, scale)?,
        }
    }
    Ok(())
}

//! Rows of tables, printed as they are measured.

use std::fmt::Display;

pub fn print_row(label: &str, cells: impl IntoIterator<Item = impl Display>) {
    let cells: String = cells.into_iter().map(|cell| format!("{cell:>12}")).collect();
    println!("{label:<15}{cells}");
}

pub fn print_figures(label: &str, figures: impl IntoIterator<Item = f64>) {
    let cell = |figure: f64| format!("{figure:.*}", if figure < 1.0 { 3 } else { 2 });
    print_row(label, figures.into_iter().map(cell));
}

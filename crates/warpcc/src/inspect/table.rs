//! The listing for people.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::contents::{Contents, Image, Kernel, Module};

pub fn render(contents: &Contents<'_>) -> String {
    let file = printable(&contents.file);
    if contents.modules.is_empty() {
        return format!("{file}: no device code\n");
    }
    let mut text = String::new();
    for (index, module) in contents.modules.iter().enumerate() {
        let _ = writeln!(text, "{file}{}", module_title(module, index, contents.modules.len()));
        module.images.iter().for_each(|image| write_image(&mut text, image));
    }
    if contents.modules.len() > 1 {
        write_totals(&mut text, contents);
    }
    text
}

fn module_title(module: &Module<'_>, index: usize, count: usize) -> String {
    let member = module.member.as_ref().map(|member| format!("({})", printable(member)));
    let number = (count > 1).then(|| format!(", module {} of {count}", index + 1));
    let relocatable = module.relocatable.then(|| ", relocatable".to_owned());
    [member, number, relocatable].into_iter().flatten().collect()
}

fn write_image(text: &mut String, image: &Image<'_>) {
    let kind = match &image.ptx_version {
        Some(version) => format!("PTX {version}"),
        None if image.kind == "cpu" => "CPU code".to_owned(),
        None => image.kind.to_owned(),
    };
    let _ = write!(text, "  image {}: {} {kind}, {}", image.number, image.target, size(image.size));
    if let Some(compression) = image.compression {
        let _ = write!(text, " ({} as {compression})", size(image.stored_size));
    }
    if let Some(path) = &image.extracted_to {
        let _ = write!(text, " -> {}", printable(path));
    }
    text.push('\n');
    for kernel in image.kernels.iter().flatten() {
        let _ = writeln!(
            text,
            "    {:>10}  {}{}",
            size(kernel.size),
            resources(kernel),
            printable(&kernel.name)
        );
    }
}

fn resources(kernel: &Kernel) -> String {
    let (Some(registers), Some(shared)) = (kernel.registers, kernel.shared_size) else {
        return String::new();
    };
    let stack = kernel.stack_size.map_or("unknown".into(), |bytes| size(bytes.into()));
    format!("{registers:>3} registers  {:>8} shared  {stack:>8} stack  ", size(shared))
}

/// What each target costs in the file.
fn write_totals(text: &mut String, contents: &Contents<'_>) {
    let mut totals: BTreeMap<_, (usize, u64)> = BTreeMap::new();
    for image in contents.modules.iter().flat_map(|module| &module.images) {
        let digits = image.target.bytes().filter(u8::is_ascii_digit).count();
        let total = totals.entry((image.kind, digits, &image.target)).or_default();
        *total = (total.0 + 1, total.1 + image.stored_size);
    }
    text.push_str("stored in all\n");
    for ((_, _, target), (count, bytes)) in totals {
        let noun = if count == 1 { "image" } else { "images" };
        let _ = writeln!(text, "  {target:<13} {:>10} in {count} {noun}", size(bytes));
    }
}

pub fn size(bytes: u64) -> String {
    match bytes {
        ..1024 => format!("{bytes} B"),
        1024..1_048_576 => format!("{:.1} KiB", bytes as f64 / 1024.0),
        _ => format!("{:.1} MiB", bytes as f64 / 1_048_576.0),
    }
}

/// Names come from the file, and must not drive the terminal.
pub fn printable(name: &str) -> String {
    name.replace(char::is_control, "\u{fffd}")
}

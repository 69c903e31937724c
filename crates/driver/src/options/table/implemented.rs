//! The rows of options that do something.

use std::ffi::OsStr;
use std::path::PathBuf;

use warpcc_frontend::{Treatment, WarningControl};
use warpcc_target::{CudaVersion, PtxVersion};

use super::Action::{Flag, List, OptionFiles, Repeated, Value, Words};
use super::{Row, Verdict};
use crate::gpu;
use crate::options::{
    AssemblerChoice, CompressMode, Cudart, Headers, Language, Macro, Options, Phase, words,
};

/// Rows are `"long short VALUE", "help", action;`.
macro_rules! rows {
    ($($names:literal, $help:literal, $action:expr;)*) => {
        &[$(Row::new($names, $help, $action)),*]
    };
}

pub const PHASES: &[Row] = rows! {
    "compile c", "Compile each source file or image to an object file",
        Flag(|o| o.stop_at(Phase::Compile));
    "device-c dc", "The same as -rdc=true -c", Flag(|o| compile(o, true));
    "device-w dw", "The same as -rdc=false -c", Flag(|o| compile(o, false));
    "device-link dlink", "Link relocatable device code into an object, or a -cubin",
        Flag(|o| o.link.device_link = true);
    "ptx", "Compile device code to PTX", Flag(|o| o.stop_at(Phase::Ptx));
    "cubin", "Compile device code, or PTX, to a cubin", Flag(|o| o.stop_at(Phase::Cubin));
    "fatbin", "Compile device code, PTX or a cubin to a fat binary",
        Flag(|o| o.stop_at(Phase::Fatbin));
    "preprocess E", "Preprocess; CUDA source as the first device pass sees it",
        Flag(|o| o.stop_at(Phase::Preprocess));
    "lib", "Compile, and add the objects to a static library", Flag(|o| o.stop_at(Phase::Library));
    "link", "Compile and link, which is the default", Flag(|o| o.stop_at(Phase::Link));
    "run", "Compile, link, and run the program", Flag(|o| o.driver.run = true);
    "run-args = ARG,...", "Arguments for the program under -run", Words(|o| &mut o.driver.run_args);
    "output-file o FILE", "Name of the output", Value(|o, v| set(&mut o.output, path(v)));
    "output-directory odir DIR", "Folder for outputs that -o does not name",
        Value(|o, v| set(&mut o.output_dir, path(v)));
    "generate-dependencies M", "Write a make rule that lists the headers read",
        Flag(|o| list_headers(o, Headers::All, Phase::Dependencies));
    "generate-nonsystem-dependencies MM", "As -M, without system headers",
        Flag(|o| list_headers(o, Headers::User, Phase::Dependencies));
    "generate-dependencies-with-compile MD", "As -M, while compiling",
        Flag(|o| list_headers(o, Headers::All, Phase::Link));
    "generate-nonsystem-dependencies-with-compile MMD", "As -MM, while compiling",
        Flag(|o| list_headers(o, Headers::User, Phase::Link));
    "dependency-output MF FILE", "File for the make rule",
        Value(|o, v| set(&mut o.dependencies.file, path(v)));
    "dependency-target-name MT TARGET", "Target of the make rule",
        Value(|o, v| set(&mut o.dependencies.target, Ok(v.to_owned())));
    "generate-dependency-targets MP", "Add an empty rule for each header",
        Flag(|o| o.dependencies.phony_targets = true);
};

pub const TARGETS: &[Row] = rows! {
    "gpu-architecture arch ARCH", "sm_N, compute_N, native, all or all-major; default sm_75",
        Value(|o, v| set(&mut o.targets.arch, Ok(text(v))));
    "gpu-code code CODE,...", "The images to embed, made from -arch=compute_N",
        List(|o, v| add(&mut o.targets.codes, Ok(text(&v))));
    "generate-code gencode arch=A,code=C", "An -arch with its -code; may be repeated",
        Repeated(|o, v| add(&mut o.targets.gencodes, Ok(text(v))));
    "ptx-version = VERSION", "Give every PTX image exactly this version, such as 6.5",
        Value(|o, v| set(&mut o.floor.ptx_version, PtxVersion::parse_released(&text(v))));
    "min-driver = VERSION", "Make every image suit this driver: 10.2, 440.33 or native",
        Value(|o, v| set(&mut o.floor.min_driver, driver(&text(v))));
    "fleet = FILE", "Build for the GPUs and drivers that this file lists",
        Value(|o, v| set(&mut o.fleet, Ok(PathBuf::from(v))));
    "multicore", "Also embed CPU code and the CPU device, for when there is no GPU",
        Flag(|o| o.device.multicore = true);
    "list-gpu-code code-ls", "List the sm_N of -arch=all", Flag(|o| o.queries.list_gpu_code = true);
    "list-gpu-arch arch-ls", "List the compute_N of -arch=all",
        Flag(|o| o.queries.list_gpu_arch = true);
};

pub const LANGUAGE: &[Row] = rows! {
    "include-path I DIR,...", "Search for headers here",
        List(|o, v| add(&mut o.preprocessor.include_paths, listed_path(&v)));
    "system-include isystem DIR,...", "Search for system headers here",
        List(|o, v| add(&mut o.preprocessor.system_include_paths, listed_path(&v)));
    "pre-include include FILE,...", "Include this file first",
        List(|o, v| add(&mut o.preprocessor.pre_includes, listed_path(&v)));
    "define-macro D NAME[=VALUE],...", "Define a macro; write a comma in its value as \\,",
        List(|o, v| add(&mut o.preprocessor.macros, Ok(Macro::Define(v))));
    "undefine-macro U NAME,...", "Undefine a macro",
        List(|o, v| add(&mut o.preprocessor.macros, Ok(Macro::Undefine(v))));
    "x = c|c++|cu", "Language of the source files, whatever their names",
        Value(|o, v| set(&mut o.language.forced, choice(v, LANGUAGES)));
    "std = c++NN", "C++ dialect, from c++03 to c++20; default c++17",
        Value(|o, v| set(&mut o.language.standard, choice(v, STANDARDS)));
    "extended-lambda", "Allow __device__ lambdas", Flag(|o| o.language.extended_lambda = true);
    "expt-extended-lambda", "The same", Flag(|o| o.language.extended_lambda = true);
    "expt-relaxed-constexpr", "Let device code call constexpr host functions",
        Flag(|o| o.language.relaxed_constexpr = true);
    "default-stream = legacy|per-thread", "What stream 0 means",
        Value(|o, v| set(&mut o.language.per_thread_stream, choice(v, STREAMS)));
    "ftemplate-depth = N", "Limit on nested template instantiations",
        Value(|o, v| set(&mut o.language.template_depth, number(v)));
    "ftemplate-backtrace-limit = N", "Limit on instantiation notes for one diagnostic",
        Value(|o, v| set(&mut o.language.template_backtrace_limit, number(v)));
};

pub const DEVICE: &[Row] = rows! {
    "relocatable-device-code rdc true|false", "Let device code use other files'; default false",
        Value(|o, v| set(&mut o.targets.relocatable, boolean(v)));
    "dlink-time-opt dlto", "Implies -rdc=true; every device link optimises across files",
        Flag(|o| o.targets.link_time = true);
    "lto", "The same", Flag(|o| o.targets.link_time = true);
    "no-device-link nodlink", "Link no device code, and so leave that to the first use",
        Flag(|o| o.link.no_device_link = true);
    "device-entity-has-hidden-visibility = true|false",
        "Keep -rdc's kernels and variables in their library; default true",
        Value(|o, v| set(&mut o.device.exports_entities, boolean(v).map(|hidden| !hidden)));
    "static-global-template-stub = true|false",
        "A file launches its own instances of templates; default true",
        Value(|o, v| set(&mut o.device.shares_template_kernels, boolean(v).map(|own| !own)));
    "use-ptx = FILE", "Take device code from this PTX, and host code from the source",
        Value(|o, v| set(&mut o.device.edited_ptx, path(v)));
    "use_fast_math", "Fast intrinsics, -ftz=true -prec-div=false -prec-sqrt=false",
        Flag(|o| o.device.fast_math = true);
    "ftz = true|false", "Flush float subnormals to zero; default false",
        Value(|o, v| set(&mut o.device.flush_denormals, boolean(v)));
    "prec-div = true|false", "IEEE float division; default true",
        Value(|o, v| set(&mut o.device.precise_division, boolean(v)));
    "prec-sqrt = true|false", "IEEE float square root; default true",
        Value(|o, v| set(&mut o.device.precise_sqrt, boolean(v)));
    "fmad = true|false", "Fuse multiplies with adds; default true",
        Value(|o, v| set(&mut o.device.fuse_multiply_add, boolean(v)));
    "device-debug G", "Debug information for device code, unoptimised",
        Flag(|o| o.device.debug = true);
    "dopt = on", "Optimise device code in spite of -G",
        Value(|o, v| set(&mut o.device.optimize_debug, choice(v, &[("on", true)])));
    "generate-line-info lineinfo", "Line numbers for device code",
        Flag(|o| o.device.line_info = true);
    "keep-device-functions", "Keep device functions that no kernel needs",
        Flag(|o| o.device.keep_functions = true);
    "maxrregcount = N", "Most registers that a thread may use",
        Value(|o, v| set(&mut o.device.max_registers, number(v)));
    "entries e KERNEL,...", "Assemble only these kernels",
        List(|o, v| add(&mut o.device.entries, Ok(v)));
    "resource-usage res-usage", "Report each kernel's registers and memory",
        Flag(|o| o.device.resource_usage = true);
    "assembler = auto|native|ptxas", "Who turns PTX into SASS; default auto",
        Value(|o, v| set(&mut o.device.assembler, choice(v, ASSEMBLERS)));
    "ptxas-options Xptxas OPTION,...", "Options for the assembler",
        Words(|o| &mut o.device.assembler_flags);
    "compress-mode = MODE", "default, size, speed, balance or none",
        Value(|o, v| set(&mut o.device.compress, choice(v, COMPRESS_MODES)));
    "no-compress", "The same as -compress-mode=none",
        Flag(|o| o.device.compress = CompressMode::None);
    "fatbin-options Xfatbin OPTION,...", "-compress-all, -compress=BOOL or -compress-mode=MODE",
        List(|o, v| fatbin_option(o, &text(&v)));
    "device-stack-protector = false", "No stack canaries in device code, as is the default",
        Value(|_, v| refuse_if(boolean(v)?, "device code has no stack canaries"));
};

pub const HOST: &[Row] = rows! {
    "optimize O LEVEL", "Optimisation of host code; device code is always optimised",
        Value(|o, v| set(&mut o.host.optimize, number(v)));
    "debug g", "Debug information for host code", Flag(|o| o.host.debug = true);
    "profile pg", "Instrument host code for gprof", Flag(|o| o.host.profile = true);
    "no-exceptions noeh", "No exceptions in host code", Flag(|o| o.host.no_exceptions = true);
    "compiler-bindir ccbin PATH", "Host compiler, or its folder; it links and compiles .c, .cpp",
        Value(|o, v| set(&mut o.host.compiler, path(v)));
    "compiler-options Xcompiler OPTION,...", "Options for host code and the link",
        Words(|o| &mut o.host.compiler_flags);
    "linker-options Xlinker OPTION,...", "Options for the linker",
        Words(|o| &mut o.link.linker_flags);
    "library l NAME,...", "Link this library", List(|o, v| add(&mut o.link.libraries, Ok(v)));
    "library-path L DIR,...", "Search for libraries here",
        List(|o, v| add(&mut o.link.library_paths, listed_path(&v)));
    "shared", "Link a shared library", Flag(|o| o.link.shared = true);
    "relocatable-link r", "Link the inputs into one object", Flag(|o| o.link.relocatable = true);
    "cudart = static|shared|none", "Which CUDA runtime to link; default static",
        Value(|o, v| set(&mut o.link.cudart, choice(v, RUNTIMES)));
    "archiver-binary arbin PATH", "The ar for -lib",
        Value(|o, v| set(&mut o.host.archiver, path(v)));
    "archive-options Xarchive OPTION,...", "Options for ar", Words(|o| &mut o.host.archiver_flags);
    "machine m 64", "64-bit code, the only kind", Value(|_, v| choice(v, &[("64", ())]));
    "forward-unknown-to-host-compiler", "Treat unknown options as -Xcompiler options",
        Flag(|o| o.driver.forward_to_compiler = true);
    "forward-unknown-to-host-linker", "Treat unknown options as -Xlinker options",
        Flag(|o| o.driver.forward_to_linker = true);
    "forward-unknown-opts", "Give unknown options to the host compiler, which also links",
        Flag(|o| o.driver.forward_to_compiler = true);
};

pub const WARNINGS: &[Row] = rows! {
    "disable-warnings w", "No warnings", Flag(|o| o.warnings.disabled = true);
    "Werror = KIND,...", "Make errors of all-warnings, reorder, deprecated-declarations",
        List(|o, v| choice(&v, ERROR_KINDS).map(|promote| promote(o)));
    "diag-suppress = N,...", "Silence warnings, by nvcc's number or name",
        List(|o, v| control(o, &text(&v), Treatment::Suppress));
    "diag-warn = N,...", "Show them as warnings", List(|o, v| control(o, &text(&v), Treatment::Warn));
    "diag-error = N,...", "Make errors of them", List(|o, v| control(o, &text(&v), Treatment::Error));
    "cudafe-options Xcudafe OPTION,...", "--diag_suppress=NAME and its kin; the rest is ignored",
        Words(|o| &mut o.warnings.cudafe_options);
    "Wreorder", "Warn of member initialisers out of order",
        Flag(|o| o.warnings.flags.push("-Wreorder"));
    "Wno-deprecated-declarations", "Do not warn of deprecated names",
        Flag(|o| o.warnings.flags.push("-Wno-deprecated-declarations"));
};

pub const DRIVER: &[Row] = rows! {
    "verbose v", "Show each step as it starts", Flag(|o| o.driver.verbose = true);
    "dryrun", "Show the steps and run none", Flag(|o| o.driver.dry_run = true);
    "keep", "Keep the PTX, cubins, fat binaries and objects", Flag(|o| o.driver.keep = true);
    "save-temps", "The same", Flag(|o| o.driver.keep = true);
    "keep-dir = DIR", "Where -keep puts them", Value(|o, v| set(&mut o.driver.keep_dir, path(v)));
    "time = FILE", "Append each step's time to a CSV file; - is standard output",
        Value(|o, v| set(&mut o.driver.time, path(v)));
    "threads t N", "Most steps at once; the default, 0, is one for each core",
        Value(|o, v| set(&mut o.driver.threads, number(v)));
    "options-file optf FILE,...", "Read more options from a file", OptionFiles;
    "version V", "Show the version", Flag(|o| o.queries.version = true);
    "help h", "Show this help", Flag(|o| o.queries.help = true);
};

type Choices<T> = &'static [(&'static str, T)];

const LANGUAGES: Choices<Language> =
    &[("c", Language::C), ("c++", Language::Cxx), ("cu", Language::Cuda)];
const STANDARDS: Choices<&str> =
    &[("c++03", "03"), ("c++11", "11"), ("c++14", "14"), ("c++17", "17"), ("c++20", "20")];
const STREAMS: Choices<bool> = &[("legacy", false), ("null", false), ("per-thread", true)];
const RUNTIMES: Choices<Cudart> =
    &[("static", Cudart::Static), ("shared", Cudart::Shared), ("none", Cudart::None)];
const ASSEMBLERS: Choices<AssemblerChoice> = &[
    ("auto", AssemblerChoice::Auto),
    ("native", AssemblerChoice::Native),
    ("ptxas", AssemblerChoice::Ptxas),
];
const COMPRESS_MODES: Choices<CompressMode> = &[
    ("default", CompressMode::Default),
    ("size", CompressMode::Size),
    ("speed", CompressMode::Speed),
    ("balance", CompressMode::Default),
    ("none", CompressMode::None),
];
const ERROR_KINDS: Choices<fn(&mut Options)> = &[
    ("all-warnings", |o| o.warnings.all_errors = true),
    ("reorder", |o| o.warnings.flags.push("-Werror=reorder")),
    ("deprecated-declarations", |o| o.warnings.flags.push("-Werror=deprecated-declarations")),
    // Such a call is an error in any case, if a kernel reaches it and it cannot run there.
    ("cross-execution-space-call", |_| {}),
    ("default-stream-launch", |o| o.warnings.unchecked.push("default-stream-launch")),
    ("ext-lambda-captures-this", |o| o.warnings.unchecked.push("ext-lambda-captures-this")),
    ("missing-launch-bounds", |o| o.warnings.unchecked.push("missing-launch-bounds")),
];

fn set<T>(field: &mut impl From<T>, value: Verdict<T>) -> Verdict {
    *field = From::from(value?);
    Ok(())
}

fn add<T>(list: &mut Vec<T>, value: Verdict<T>) -> Verdict {
    list.push(value?);
    Ok(())
}

fn compile(options: &mut Options, relocatable: bool) {
    options.targets.relocatable = relocatable;
    options.stop_at(Phase::Compile);
}

fn control(options: &mut Options, warning: &str, treatment: Treatment) -> Verdict {
    add(&mut options.warnings.controls, warning.parse().map(|id| WarningControl { id, treatment }))
}

fn refuse_if(condition: bool, reason: &str) -> Verdict {
    if condition { Err(format!("cannot be true: {reason}")) } else { Ok(()) }
}

fn text(value: &OsStr) -> String {
    value.to_string_lossy().into_owned()
}

fn path(value: &OsStr) -> Verdict<PathBuf> {
    if value.is_empty() { Err("needs a name that is not empty".into()) } else { Ok(value.into()) }
}

fn listed_path(item: &OsStr) -> Verdict<PathBuf> {
    path(&words::unquoted(item))
}

fn number(value: &OsStr) -> Verdict<u32> {
    text(value).parse().map_err(|_| format!("needs a number, not '{}'", value.display()))
}

fn driver(value: &str) -> Verdict<CudaVersion> {
    if value == "native" {
        return gpu::driver_version().map_err(|reason| format!("is 'native', but {reason}"));
    }
    warpcc_target::parse_driver(value).map_err(|fault| format!("is wrong: {fault}"))
}

fn boolean(value: &OsStr) -> Verdict<bool> {
    choice(value, &[("true", true), ("false", false)])
}

fn choice<T: Copy>(value: &OsStr, choices: &[(&str, T)]) -> Verdict<T> {
    let found = choices.iter().find(|(name, _)| value == *name);
    found.map(|&(_, meaning)| meaning).ok_or_else(|| {
        let names: Vec<&str> = choices.iter().map(|&(name, _)| name).collect();
        format!("takes one of {}, not '{}'", names.join(", "), value.display())
    })
}

fn list_headers(options: &mut Options, headers: Headers, phase: Phase) {
    options.dependencies.headers = Some(headers);
    options.stop_at(phase);
}

fn fatbin_option(options: &mut Options, option: &str) -> Verdict {
    let device = &mut options.device;
    let (name, value) = option.split_once('=').unwrap_or((option, "true"));
    match name.trim_start_matches('-') {
        "compress-all" => device.compress_all = true,
        "compress-mode" => device.compress = choice(value.as_ref(), COMPRESS_MODES)?,
        "compress" if boolean(value.as_ref())? => {}
        "compress" => device.compress = CompressMode::None,
        _ => return Err(format!("takes only options about compression, not '{option}'")),
    }
    Ok(())
}

//! Turning PTX functions into [`Program`]s.
//!
//! Each function is put in reconvergence order (`order`) and its registers are packed (`allocate`).
//! Then every instruction becomes a closure over its operands. The common forms get a closure of
//! their own, which vectorises; the rest share one that goes lane by lane.

/// Decodes `destination = body(key, sources)`. The listed keys, whose results are at most 32 bits
/// wide and wider respectively, each get a vectorised copy of the body.
macro_rules! compute {
    ($decoder:expr, $key:expr, [$($narrow:expr),*], [$($wide:expr),*],
     |$k:pat_param, $sources:pat_param| $body:expr) => {{
        let key = $key;
        $(if key == $narrow && !$decoder.has_wide_destination() {
            $decoder.vector::<false, _>(#[inline(always)] |$sources| { let $k = $narrow; $body })
        } else)* $(if key == $wide {
            $decoder.vector::<true, _>(#[inline(always)] |$sources| { let $k = $wide; $body })
        } else)* {
            $decoder.scalar(move |$sources| { let $k = key; $body })
        }
    }};
}

mod allocate;
mod atomic;
mod compare;
mod control;
mod convert;
mod copy;
mod float;
mod footprint;
mod instrument;
mod integer;
mod matrix;
mod mbarrier;
mod memory;
mod moves;
mod operands;
mod order;
mod single;
mod special;
mod texture;
mod video;
mod warp;

use rustc_hash::FxHashMap;
use warpcc_native::Frame;
use warpcc_ptx::{self as ptx, FuncId, Instruction, Opcode, Type};

use self::allocate::Places;
pub(crate) use self::footprint::{Footprint, stack_frame};
use self::order::Item;
pub(crate) use self::single::Single;
use crate::exec::{
    Action, Destination, Function, Handler, JumpTable, Operation, Predicate, Program, Source,
    Value, sequence,
};
use crate::host::vectorised;
use crate::lanes::{Row, lanes};
use crate::module::Image;

/// Why a kernel cannot run, and where in the PTX text.
pub(crate) struct Refusal {
    pub offset: u32,
    pub what: String,
}

/// Why an instruction cannot be decoded.
enum Unsupported {
    Instruction,
    Because(String),
}

type Decoded<T> = Result<T, Unsupported>;

pub(crate) fn program(image: &Image, footprint: &Footprint) -> Result<Program, Refusal> {
    let kernel = &image.ptx.functions[footprint.functions[0]];
    if kernel.directives.reqnctapercluster.is_some_and(|size| size != [1; 3]) {
        let what = "clusters of several blocks are not supported".into();
        return Err(Refusal { offset: kernel.span.start, what });
    }
    let mut constants = Constants::default();
    constants.intern(0);
    let decode = |&id: &FuncId| function(image, footprint, &mut constants, id);
    let functions = footprint.functions.iter().map(decode).collect::<Result<_, _>>()?;
    let callable = |&id| Some((image.function_address(id), *footprint.numbers.get(&id)?));
    let by_address = image.address_taken.iter().filter_map(callable).collect();
    Ok(Program { functions, by_address, constants: constants.rows })
}

#[derive(Default)]
struct Constants {
    rows: Vec<Row>,
    known: FxHashMap<u32, Source>,
}

impl Constants {
    fn intern(&mut self, value: u32) -> Source {
        *self.known.entry(value).or_insert_with(|| {
            self.rows.push(Row::splat(value));
            Source::constant(self.rows.len() as u32 - 1)
        })
    }
}

/// What is known of the function being decoded.
struct Scope<'a> {
    image: &'a Image,
    footprint: &'a Footprint,
    function: &'a ptx::Function,
    places: Places,
    frame: Frame,
}

fn function(
    image: &Image,
    footprint: &Footprint,
    constants: &mut Constants,
    id: FuncId,
) -> Result<Function, Refusal> {
    let function = &image.ptx.functions[id];
    let body = function.body.as_ref().expect("a footprint lists only defined functions");
    let items = order::arrange(body);
    let places = allocate::allocate(function, body, &items);
    let frame = stack_frame(&image.ptx, function);
    let scope = Scope { image, footprint, function, places, frame };

    let mut rows = scope.places.rows;
    let mut code = Vec::with_capacity(items.len());
    for item in items {
        let instruction = item.instruction().map(|index| &body.instructions[index]);
        let offset = instruction.map_or(function.span.start, |instruction| instruction.span.start);
        let (guard, action) = match (item, instruction) {
            (Item::Jump { guard, target, .. }, _) => (guard, Action::Jump(target)),
            (Item::End, _) | (_, None) => (None, Action::Return),
            (item, Some(instruction)) => {
                let mut decoder = Decoder::new(&scope, constants, instruction);
                let action = decoder.item(item).map_err(|reason| reason.at(offset, instruction))?;
                rows = rows.max(decoder.next_scratch);
                (instruction.guard, action)
            }
        };
        let guard = guard.map_or(Predicate::TRUE, |guard| {
            scope.places.predicate(guard.predicate).negated_if(guard.negated)
        });
        code.push(Operation { guard, offset, action });
    }
    let (prologue, epilogue) = scope.linkage().ok_or_else(|| Refusal {
        offset: function.span.start,
        what: format!("the parameters of `{}` are not supported", function.name),
    })?;
    let mut decoded = Function {
        code,
        prologue,
        epilogue,
        rows: rows as usize,
        predicates: scope.places.predicates as usize,
        stack_size: scope.frame.size,
        stack_alignment: scope.frame.alignment,
    };
    instrument::instrument(&scope, constants, &mut decoded);
    Ok(decoded)
}

impl Unsupported {
    fn at(self, offset: u32, instruction: &Instruction) -> Refusal {
        let what = match self {
            Self::Instruction => format!("`{}` is not supported", instruction.mnemonic),
            Self::Because(reason) => reason,
        };
        Refusal { offset, what }
    }
}

/// Decodes one instruction, which it derefs to.
struct Decoder<'a> {
    scope: &'a Scope<'a>,
    constants: &'a mut Constants,
    instruction: &'a Instruction,
    /// Handlers that prepare operands in scratch rows, and that hand on results from them.
    before: Vec<Handler>,
    after: Vec<Handler>,
    next_scratch: u32,
}

impl std::ops::Deref for Decoder<'_> {
    type Target = Instruction;

    fn deref(&self) -> &Instruction {
        self.instruction
    }
}

impl<'a> Decoder<'a> {
    fn new(scope: &'a Scope, constants: &'a mut Constants, instruction: &'a Instruction) -> Self {
        let next_scratch = scope.places.rows;
        Self { scope, constants, instruction, before: Vec::new(), after: Vec::new(), next_scratch }
    }

    fn item(&mut self, item: Item) -> Decoded<Action> {
        let action = match item {
            Item::Table { targets, .. } => {
                Action::JumpTable(Box::new(JumpTable { index: self.source(0)?.low, targets }))
            }
            _ => self.action()?,
        };
        // Only handlers can carry others along.
        let is_whole = self.before.is_empty() && self.after.is_empty();
        if is_whole { Ok(action) } else { Err(Unsupported::Instruction) }
    }

    fn action(&mut self) -> Decoded<Action> {
        use Opcode::*;
        let handler = match self.opcode {
            Ret => return Ok(Action::Return),
            Exit => return Ok(Action::Exit),
            Call => return self.call(),
            Bar | Barrier => return self.barrier(),
            Shfl | Vote | Match | Redux | Elect | BarWarp => return self.collective(),
            Mma | WmmaMma | WmmaLoad | WmmaStore | Ldmatrix | Stmatrix | Movmatrix => {
                return self.matrix();
            }

            And | Or | Xor | Not | Mov if self.ty() == Type::Pred => self.predicate_logic(),
            Add | Sub | Mul | Mad | Div | Abs | Neg | Min | Max if self.ty().is_float() => {
                self.float()
            }
            Fma | Rcp | Sqrt | Rsqrt | Sin | Cos | Lg2 | Ex2 | Tanh | Copysign => self.float(),
            Add | Addc | Sub | Subc | Mul | Mul24 | Mad | Madc | Mad24 | Sad | Div | Rem | Abs
            | Neg | Min | Max | Dp4a | Dp2a => self.integer(),
            And | Or | Xor | Not | Cnot | Lop3 | Shf | Shl | Shr | Popc | Clz | Bfind | Fns
            | Brev | Bfe | Bfi | Szext | Bmsk | Prmt => self.bitwise(),
            Set | Setp | Selp | Slct | Testp => self.compare(),
            Cvt | CvtPack => self.convert(),
            Mov => self.mov(),
            Ld | Ldu => self.load(),
            St => self.store(),
            CpAsync => self.copy(),
            CpAsyncBulk => self.bulk_copy(),
            MbarrierInit
            | MbarrierInval
            | MbarrierExpectTx
            | MbarrierCompleteTx
            | MbarrierArrive
            | MbarrierArriveDrop
            | MbarrierTestWait
            | MbarrierTryWait
            | MbarrierPendingCount
            | CpAsyncMbarrierArrive => self.mbarrier(),
            Tex | Tld4 => self.texture(),
            Suld | Sust => self.surface(),
            Atom | Red => self.atomic(),
            Cvta | Isspacep => self.address_conversion(),
            Alloca | Stacksave | Stackrestore => self.stack(),
            Vadd | Vsub | Vabsdiff | Vmin | Vmax | Vshl | Vshr | Vmad | Vset => self.video(),
            Vadd2 | Vsub2 | Vavrg2 | Vabsdiff2 | Vmin2 | Vmax2 | Vset2 => self.packed_video(16),
            Vadd4 | Vsub4 | Vavrg4 | Vabsdiff4 | Vmin4 | Vmax4 | Vset4 => self.packed_video(8),
            _ => self.miscellaneous(),
        }?;
        Ok(Action::Run(self.with_operands(handler)))
    }

    /// Surrounds `handler` with those that its operands asked for.
    fn with_operands(&mut self, handler: Handler) -> Handler {
        let mut handlers = std::mem::take(&mut self.before);
        handlers.push(handler);
        handlers.append(&mut self.after);
        sequence(handlers)
    }

    /// `d = function(a, b, ...)` in all lanes at once. The closure must be `#[inline(always)]`.
    fn vector<const WIDE: bool, const N: usize>(
        &mut self,
        function: impl Fn([u64; N]) -> u64 + Send + Sync + 'static,
    ) -> Decoded<Handler> {
        let sources = self.sources()?;
        Ok(vector::<WIDE, N>(self.destination(0)?, sources, function))
    }

    /// `d = function(a, b, ...)` in one active lane after another.
    fn scalar<const N: usize>(
        &mut self,
        function: impl Fn([u64; N]) -> u64 + Send + Sync + 'static,
    ) -> Decoded<Handler> {
        let sources = self.sources()?;
        Ok(scalar(self.destination(0)?, sources, Box::new(function)))
    }
}

fn vector<const WIDE: bool, const N: usize>(
    destination: Destination,
    sources: [Value; N],
    function: impl Fn([u64; N]) -> u64 + Send + Sync + 'static,
) -> Handler {
    vectorised(
        #[inline(always)]
        move |context| {
            context.map::<WIDE, N>(destination, &sources, &function);
            Ok(())
        },
    )
}

type LaneFunction<const N: usize> = Box<dyn Fn([u64; N]) -> u64 + Send + Sync>;

fn scalar<const N: usize>(
    destination: Destination,
    sources: [Value; N],
    function: LaneFunction<N>,
) -> Handler {
    Box::new(move |context| {
        let operands = context.operands(&sources);
        let (mut low, mut high) = (Row::ZERO, Row::ZERO);
        for lane in lanes(context.mask) {
            let result = function(operands.lane(lane));
            (low[lane], high[lane]) = (result as u32, (result >> 32) as u32);
        }
        context.set_row(destination.low, &low);
        if destination.is_wide() {
            context.set_row(destination.high, &high);
        }
        Ok(())
    })
}

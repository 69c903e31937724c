//! Writing the text of one LLVM function.

use std::cell::{Cell, RefCell};
use std::fmt::{self, Display, Write};

use crate::ir::Ty;

/// A scalar or a vector of numbers or pointers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Type {
    /// `None` for pointers.
    element: Option<Ty>,
    /// `None` for a scalar.
    pub length: Option<u32>,
}

impl Type {
    pub const POINTER: Self = Self { element: None, length: None };

    pub fn element(self) -> Ty {
        self.element.unwrap_or(Ty::I64)
    }

    pub fn vector(self, length: u32) -> Self {
        Self { length: Some(length), ..self }
    }

    pub fn scalar(self) -> Self {
        Self { length: None, ..self }
    }

    /// As many of `element`.
    pub fn of(self, element: Ty) -> Self {
        Self { element: Some(element), ..self }
    }

    pub fn constant(self, bits: u64) -> Val {
        let number = match self.element() {
            Ty::Int(width) if width <= 64 => Ty::Int(width).sign_extend(bits).to_string(),
            Ty::Int(_) => bits.to_string(),
            Ty::Float(width) => {
                format!(
                    "bitcast ({} to {})",
                    Self::from(Ty::Int(width)).constant(bits),
                    self.scalar()
                )
            }
        };
        match self.length {
            None => self.named(number),
            Some(_) => self.named(format!("splat ({} {number})", self.scalar())),
        }
    }

    /// A constant vector of this type's elements.
    pub fn list(self, numbers: impl IntoIterator<Item = u64>) -> Val {
        let element = |bits| self.scalar().constant(bits).to_string();
        let elements: Vec<_> = numbers.into_iter().map(element).collect();
        self.vector(elements.len() as u32).named(format!("<{}>", elements.join(", ")))
    }

    pub fn named(self, name: impl Into<String>) -> Val {
        Val { ty: self, name: name.into() }
    }
}

impl From<Ty> for Type {
    fn from(element: Ty) -> Self {
        Self { element: Some(element), length: None }
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.length, self.element) {
            (Some(length), _) => write!(f, "<{length} x {}>", self.scalar()),
            (_, None) => f.write_str("ptr"),
            (_, Some(Ty::Int(width))) => write!(f, "i{width}"),
            (_, Some(Ty::Float(16))) => f.write_str("half"),
            (_, Some(Ty::Float(32))) => f.write_str("float"),
            (_, Some(Ty::Float(_))) => f.write_str("double"),
        }
    }
}

/// An LLVM value. It displays with its type.
#[derive(Clone)]
pub(super) struct Val {
    pub ty: Type,
    pub name: String,
}

impl Val {
    /// A constant of the same type.
    pub fn with(&self, bits: u64) -> Self {
        self.ty.constant(bits)
    }
}

impl Display for Val {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.ty, self.name)
    }
}

pub(super) fn int32(value: u32) -> Val {
    Type::from(Ty::I32).constant(value.into())
}

pub(super) fn int64(value: u64) -> Val {
    Type::from(Ty::I64).constant(value)
}

/// Memories that cannot overlap, so that LLVM may move an access to one past a store to another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Area {
    Global,
    Shared,
    Local,
    Homes,
    /// What changes in the block's and the gangs' records.
    Records,
    /// What stays the same while the code runs.
    Fixed,
    /// The function's own variables.
    Stack,
}

impl Display for Area {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fixed => f.write_str(", !invariant.load !{}"),
            Self::Stack => Ok(()),
            _ => write!(f, ", !tbaa !{}", *self as u32),
        }
    }
}

/// The metadata that [`Area`] names.
pub(super) fn area_metadata() -> String {
    let areas = [Area::Global, Area::Shared, Area::Local, Area::Homes, Area::Records];
    let describe = |area| {
        let (tag, ty) = (area as u32, 10 + area as u32);
        format!("!{tag} = !{{!{ty}, !{ty}, i64 0}}\n!{ty} = !{{!\"area {tag}\", !9, i64 0}}\n")
    };
    areas.map(describe).concat() + "!9 = !{!\"memory\"}\n"
}

/// One way to get some values, which is emitted when it is called.
pub(super) type Way<'a> = &'a dyn Fn() -> Vec<Val>;

/// How often a branch takes its first way.
#[derive(Clone, Copy)]
pub(super) enum Odds {
    Even,
    Likely,
    Unlikely,
    Rare,
}

#[derive(Default)]
pub(super) struct Writer {
    /// LLVM wants these at the function's start.
    variables: RefCell<String>,
    body: RefCell<String>,
    names: Cell<u32>,
    current_label: RefCell<String>,
}

impl Writer {
    pub fn finish(self, signature: &str) -> String {
        let (variables, body) = (self.variables.into_inner(), self.body.into_inner());
        format!("define {signature} {{\nentry:\n{variables}{body}}}\n\n")
    }

    fn fresh(&self, prefix: &str) -> String {
        format!("{prefix}{}", self.names.replace(self.names.get() + 1))
    }

    pub fn line(&self, text: fmt::Arguments) {
        writeln!(self.body.borrow_mut(), "  {text}").expect("a string takes any text");
    }

    /// An instruction that has a value.
    pub fn op(&self, ty: impl Into<Type>, text: fmt::Arguments) -> Val {
        let value = ty.into().named(self.fresh("%t"));
        self.line(format_args!("{} = {text}", value.name));
        value
    }

    /// The address of a new variable of type `ty`.
    pub fn variable(&self, ty: impl Display) -> Val {
        let name = self.fresh("%v");
        *self.variables.borrow_mut() += &format!("  {name} = alloca {ty}, align 32\n");
        Type::POINTER.named(name)
    }

    /// The same, set to zero when the function starts.
    pub fn zeroed_variable(&self, ty: Type) -> Val {
        let variable = self.variable(ty);
        *self.variables.borrow_mut() +=
            &format!("  store {ty} zeroinitializer, {variable}, align 1\n");
        variable
    }

    pub fn new_label(&self) -> String {
        self.fresh("l")
    }

    pub fn start(&self, label: &str) {
        *self.body.borrow_mut() += &format!("{label}:\n");
        self.current_label.replace(label.into());
    }

    pub fn jump(&self, label: &str) {
        self.line(format_args!("br label %{label}"));
    }

    pub fn branch(&self, condition: &Val, odds: Odds, first: &str, second: &str) {
        let weights = match odds {
            Odds::Even => "",
            Odds::Likely => ", !prof !{!\"branch_weights\", i32 200, i32 1}",
            Odds::Unlikely => ", !prof !{!\"branch_weights\", i32 1, i32 50}",
            Odds::Rare => ", !prof !{!\"branch_weights\", i32 1, i32 2000}",
        };
        self.line(format_args!("br {condition}, label %{first}, label %{second}{weights}"));
    }

    /// Goes to `label` if the condition holds, and else on.
    pub fn leave_if(&self, condition: &Val, odds: Odds, label: &str) {
        let next = self.new_label();
        self.branch(condition, odds, label, &next);
        self.start(&next);
    }

    pub fn when(&self, condition: &Val, odds: Odds, then: impl FnOnce()) {
        let (inside, after) = (self.new_label(), self.new_label());
        self.branch(condition, odds, &inside, &after);
        self.start(&inside);
        then();
        self.jump(&after);
        self.start(&after);
    }

    /// The values of `then` if the condition holds, and else those of `otherwise`.
    pub fn choose(&self, condition: &Val, odds: Odds, then: Way, otherwise: Way) -> Vec<Val> {
        let [first, second, after] = std::array::from_fn(|_| self.new_label());
        self.branch(condition, odds, &first, &second);
        let ways = [(first, then), (second, otherwise)].map(|(label, way)| {
            self.start(&label);
            let values = way();
            self.jump(&after);
            (values, self.current_label.take())
        });
        self.start(&after);
        let [(ayes, from_first), (noes, from_second)] = ways;
        let merge = |(a, b): (&Val, &Val)| {
            let (ty, a, b) = (a.ty, &a.name, &b.name);
            self.op(ty, format_args!("phi {ty} [{a}, %{from_first}], [{b}, %{from_second}]"))
        };
        ayes.iter().zip(&noes).map(merge).collect()
    }

    pub fn binary(&self, name: &str, a: &Val, b: &Val) -> Val {
        self.op(a.ty, format_args!("{name} {a}, {}", b.name))
    }

    /// The same with a constant.
    pub fn binary_with(&self, name: &str, a: &Val, bits: u64) -> Val {
        self.binary(name, a, &a.with(bits))
    }

    pub fn and_not(&self, a: &Val, b: &Val) -> Val {
        self.binary("and", a, &self.binary_with("xor", b, u64::MAX))
    }

    pub fn compare(&self, predicate: &str, a: &Val, b: &Val) -> Val {
        let kind = if a.ty.element().is_float() { "fcmp" } else { "icmp" };
        self.op(a.ty.of(Ty::BOOL), format_args!("{kind} {predicate} {a}, {}", b.name))
    }

    pub fn is_zero(&self, a: &Val) -> Val {
        self.compare("eq", a, &a.with(0))
    }

    pub fn is_nonzero(&self, a: &Val) -> Val {
        self.compare("ne", a, &a.with(0))
    }

    pub fn select(&self, condition: &Val, a: &Val, b: &Val) -> Val {
        self.op(a.ty, format_args!("select {condition}, {a}, {b}"))
    }

    pub fn cast(&self, name: &str, a: &Val, to: impl Into<Type>) -> Val {
        let to = to.into();
        if to == a.ty { a.clone() } else { self.op(to, format_args!("{name} {a} to {to}")) }
    }

    /// Integers, cut or extended to another width.
    pub fn resize(&self, a: &Val, to: Ty, signed: bool) -> Val {
        let extension = if signed { "sext" } else { "zext" };
        let name = if to.bits() < a.ty.element().bits() { "trunc" } else { extension };
        self.cast(name, a, a.ty.of(to))
    }

    /// LLVM declares an intrinsic by itself, and finds its overload from the types.
    pub fn intrinsic(&self, name: &str, ty: impl Into<Type>, arguments: &[&Val]) -> Val {
        let (ty, arguments) = (ty.into(), join(arguments));
        self.op(ty, format_args!("call {ty} @llvm.{name}({arguments})"))
    }

    pub fn extract(&self, vector: &Val, index: &Val) -> Val {
        self.op(vector.ty.scalar(), format_args!("extractelement {vector}, {index}"))
    }

    /// The listed elements of `a` followed by `b`.
    pub fn shuffle(&self, a: &Val, b: &Val, indices: impl IntoIterator<Item = u64>) -> Val {
        let indices = Type::from(Ty::I32).list(indices);
        let ty = Type { length: indices.ty.length, ..a.ty };
        self.op(ty, format_args!("shufflevector {a}, {b}, {indices}"))
    }

    pub fn concatenate(&self, vectors: &[Val]) -> Val {
        if let [only] = vectors {
            return only.clone();
        }
        let (low, high) = vectors.split_at(vectors.len() / 2);
        let (low, high) = (self.concatenate(low), self.concatenate(high));
        self.shuffle(&low, &high, 0..2 * u64::from(low.ty.length.unwrap_or(1)))
    }

    /// `base + index × scale`, a vector if the index is one.
    pub fn offset(&self, base: &Val, index: &Val, scale: u32) -> Val {
        let ty = Type { length: index.ty.length.or(base.ty.length), ..Type::POINTER };
        self.op(ty, format_args!("getelementptr [{scale} x i8], {base}, {index}"))
    }

    pub fn advance(&self, base: &Val, bytes: usize) -> Val {
        if bytes == 0 { base.clone() } else { self.offset(base, &int64(bytes as u64), 1) }
    }

    pub fn load(&self, ty: impl Into<Type>, address: &Val, area: Area) -> Val {
        let ty = ty.into();
        self.op(ty, format_args!("load {ty}, {address}, align 1{area}"))
    }

    /// Stores the lanes of `new` in which `active` holds, by rewriting the others.
    pub fn blend_into(&self, active: &Val, new: &Val, address: &Val, area: Area) {
        // Volatile, or LLVM would make a masked store of it, which is very slow on some processors.
        let kind = if area == Area::Stack { "load" } else { "load volatile" };
        let old = self.op(new.ty, format_args!("{kind} {}, {address}, align 1{area}", new.ty));
        self.store(&self.select(active, new, &old), address, area);
    }

    pub fn store(&self, value: &Val, address: &Val, area: Area) {
        self.line(format_args!("store {value}, {address}, align 1{area}"));
    }
}

pub(super) fn join(values: &[&Val]) -> String {
    values.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

//! Gives each operation of a meaning its result type, and each constant operand its own.

use crate::Result;
use crate::evaluate::{INT, Value};
use crate::properties::{element, named_element, part, width, with_element};
use crate::shared::meaning::{Effects, Meaning};
use crate::shared::types::{Element, Type};

const COMPARISONS: &str = "eq ne slt sle sgt sge ult ule ugt uge \
    foeq fone folt fole fogt foge fordered fueq fune fult fule fugt fuge funordered";
/// The operations whose operands say nothing of their result type.
const CONVERSIONS: &str =
    "trunc zext sext ftrunc fext ftos ftou stof utof bitcast load load_aligned load_volatile undef vectorscale";

fn is_among(name: &str, names: &str) -> bool {
    names.split(' ').any(|listed| listed == name)
}

pub struct Operation<'a> {
    pub name: &'a str,
    /// The type in angle brackets.
    pub ty: Option<Type>,
    pub expected: Option<&'a Type>,
    pub operands: Vec<Value>,
}

impl Operation<'_> {
    fn stated_type(&self) -> Result<Type> {
        self.ty.as_ref().or(self.expected).cloned().ok_or_else(|| "the result type must be given".into())
    }

    fn operand_types(&self) -> impl DoubleEndedIterator<Item = &Type> {
        self.operands.iter().filter_map(|operand| if let Value::Computed(_, ty) = operand { Some(ty) } else { None })
    }

    /// The type of the first operand that is data, or failing that a predicate.
    fn operand_type(&self) -> Result<Type> {
        let data = self.operand_types().find(|ty| !matches!(ty, Type::Predicate | Type::Scalar(Element::Bool)));
        data.or(self.operand_types().next()).cloned().map_or_else(|| self.stated_type(), Ok)
    }

    fn meanings(self, constant_type: &Type) -> Result<Vec<Meaning>> {
        self.operands.into_iter().map(|operand| Ok(operand.into_computed(constant_type)?.0)).collect()
    }

    fn exactly<const COUNT: usize>(self) -> Result<[Value; COUNT]> {
        self.operands.try_into().map_err(|_| format!("it takes {COUNT} operands"))
    }

    pub fn target(self, effects: Effects) -> Result<Value> {
        let ty = self.stated_type().or_else(|_| self.operand_type())?;
        let name = self.name.into();
        Ok(Value::Computed(Meaning::Target { name, ty: ty.clone(), effects, operands: self.meanings(&INT)? }, ty))
    }

    pub fn generic(self) -> Result<Value> {
        let (ty, constant_type) = match self.name {
            "shuffle" => return self.shuffle(),
            "insert" => {
                let [whole, index, new] = self.exactly()?;
                let (whole, ty) = whole.into_computed(&INT)?;
                let (new, new_type) = new.into_computed(&part(&ty)?)?;
                let new = reinterpret(new, &new_type, &part(&ty)?)?;
                return Ok(Value::Computed(Meaning::Insert(whole.into(), index.into_formula()?, new.into()), ty));
            }
            "const" => {
                let ty = self.stated_type()?;
                let [bits] = self.exactly()?;
                return Ok(Value::Computed(Meaning::Constant(ty.clone(), bits.into_formula()?), ty));
            }
            "each" => {
                let ty = self.stated_type()?;
                let [each] = self.exactly()?;
                let (each, each_type) = each.into_computed(&part(&ty)?)?;
                let each = reinterpret(each, &each_type, &part(&ty)?)?;
                return Ok(Value::Computed(Meaning::Each(ty.clone(), each.into()), ty));
            }
            "splat" | "build" => (self.stated_type()?, part(&self.stated_type()?)?),
            "store" | "store_aligned" | "store_volatile" | "prefetch" => (Type::Void, INT),
            "offset" => (self.operand_type()?, Type::Scalar(Element::S64)),
            name if is_among(name, CONVERSIONS) => (self.stated_type()?, INT),
            name if is_among(name, COMPARISONS) => {
                let operands = self.operand_type()?;
                let result = match &operands {
                    Type::Vector(lane, _) => with_element(&operands, named_element("u", lane.bits())?),
                    Type::Scalable(_) => Type::Predicate,
                    _ => Type::Scalar(Element::Bool),
                };
                (result, operands)
            }
            _ => {
                let ty = self.ty.clone().map_or_else(|| self.operand_type(), Ok)?;
                (ty.clone(), ty)
            }
        };
        let name = self.name.into();
        Ok(Value::Computed(Meaning::Generic { name, ty: ty.clone(), operands: self.meanings(&constant_type)? }, ty))
    }

    fn shuffle(mut self) -> Result<Value> {
        let source = self.operands.pop().ok_or("the formula is missing")?.into_formula()?;
        let operands = self.operand_type()?;
        let has_same_lanes = |ty: &&Type| matches!(ty, Type::Vector(..)) && element(ty) == element(&operands);
        let ty = self.ty.as_ref().or(self.expected.filter(has_same_lanes)).unwrap_or(&operands).clone();
        Ok(Value::Computed(Meaning::Shuffle(ty.clone(), self.meanings(&operands)?, source), ty))
    }
}

pub fn reinterpret(meaning: Meaning, from: &Type, to: &Type) -> Result<Meaning> {
    if from == to {
        return Ok(meaning);
    }
    let is_pointer = |ty: &Type| matches!(ty, Type::Pointer { .. });
    let scalable_count = |ty: &Type| match ty {
        Type::Scalable(_) => Some(1),
        Type::Tuple(member, count) if matches!(**member, Type::Scalable(_)) => Some(*count),
        _ => None,
    };
    let fits = is_pointer(from) && is_pointer(to)
        || scalable_count(from).is_some_and(|count| scalable_count(to) == Some(count));
    if fits || width(from).is_some() && width(from) == width(to) {
        return Ok(Meaning::Generic { name: "bitcast".into(), ty: to.clone(), operands: vec![meaning] });
    }
    Err(format!("a value of type {from} stands where {to} is needed"))
}

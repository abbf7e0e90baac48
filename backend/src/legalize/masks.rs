//! Recognises shuffle masks. A mask gives, for each lane of the result, a lane of the first source followed by the
//! second, or `None` for any.

use std::ops::{Div, Rem};

/// The same movement of lanes twice as wide, if the mask moves aligned pairs.
pub fn paired<L, M: FromIterator<Option<L>>>(mask: &[Option<L>]) -> Option<M>
where
    L: Copy + Eq + From<u8> + Div<Output = L> + Rem<Output = L>,
{
    let two = L::from(2);
    let pair = |lanes: &[Option<L>]| {
        let &[even, odd] = lanes else { return None };
        let wide = even.or(odd).map(|lane| lane / two);
        let is_half =
            |lane: Option<L>, half: u8| lane.is_none_or(|lane| Some(lane / two) == wide && lane % two == half.into());
        (is_half(even, 0) && is_half(odd, 1)).then_some(wide)
    };
    mask.chunks(2).map(pair).collect()
}

/// The sources, of `count` lanes each, to give an instruction whose lane `k` is lane `formula(k)` of its two operands.
pub fn operands_for(mask: &[Option<u32>], count: u32, formula: impl Fn(u32) -> u32) -> Option<[usize; 2]> {
    let mut chosen = [None; 2];
    for (wanted, given) in mask.iter().zip(0..).filter_map(|(&wanted, lane)| Some((wanted?, formula(lane)))) {
        let source = (wanted / count) as usize;
        if wanted % count != given % count || *chosen[(given / count) as usize].get_or_insert(source) != source {
            return None;
        }
    }
    Some([chosen[0].or(chosen[1]).unwrap_or(0), chosen[1].or(chosen[0]).unwrap_or(0)])
}

/// If the result is one source with a single lane replaced: that source, the lane, and the mask's entry for it.
pub fn single_insertion(mask: &[Option<u32>]) -> Option<(usize, u32, u32)> {
    [(0, 0), (1, mask.len() as u32)].into_iter().find_map(|(kept, start)| {
        let mut moved = (0..).zip(mask).filter_map(|(to, from)| Some((to, from.filter(|&from| from != start + to)?)));
        moved.next().filter(|_| moved.next().is_none()).map(|(to, from)| (kept, to, from))
    })
}

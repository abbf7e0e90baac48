//! Looks up the places of the functions' tokens, at a cost that follows the edit.

use std::path::Path;

use super::{Body, Skeleton};
use crate::{
    Name,
    source::{Edit, FunctionPlaces, InclusionId, Origin, Places, TokenPlace},
};

impl Skeleton {
    /// Brings up to date the places of some bodies, each with its link name, and of some file-scope objects. An
    /// entry that is there already must be from just before `edit`.
    pub fn update_places(
        &self,
        places: &mut Places,
        bodies: impl Iterator<Item = (usize, Name)>,
        objects: impl Iterator<Item = Name>,
        edit: Option<Edit>,
    ) {
        for (body, name) in bodies {
            let body = &self.bodies[body];
            let shift = places.functions.get(&name).zip(edit).and_then(|(old, edit)| self.shift(body, old, edit));
            if let Some(shift) = shift {
                places.functions.entry(name).and_modify(|function| function.shift = shift);
            } else {
                let function = self.function_places(places, body);
                places.functions.insert(name, function);
            }
        }
        for name in objects {
            if let Some((_, origin)) = self.declarator(name, u32::MAX) {
                let place = self.token_place(places, origin);
                places.objects.insert(name, place);
            }
        }
    }

    /// How far a body now is from where its tokens were looked up, unless the edit did more than move it.
    fn shift(&self, body: &Body, old: &FunctionPlaces, edit: Edit) -> Option<u32> {
        let sources = &self.record.sources;
        let [(inclusion, first), (_, last)] =
            [body.origins.first()?, body.origins.last()?].map(|&origin| sources.position(sources.use_site(origin)));
        let start = sources.presumed_at(inclusion, first);
        let is_untouched = (edit.new_end < first || edit.start > last) && start.column == old.tokens[0].column;
        (old.is_rigid && is_untouched).then(|| start.line.wrapping_sub(old.tokens[0].line))
    }

    fn function_places(&self, places: &mut Places, body: &Body) -> FunctionPlaces {
        let sources = &self.record.sources;
        let (mut latest, mut is_rigid) = (None::<(InclusionId, &Path, u32)>, true);
        let place = |&origin: &Origin| {
            let (inclusion, offset) = sources.position(sources.use_site(origin));
            let presumed = sources.presumed_at(inclusion, offset);
            is_rigid &= sources.inclusions[inclusion].line_directives.is_empty()
                && latest.is_none_or(|(previous, ..)| previous == inclusion);
            let known = latest.filter(|&(_, path, _)| std::ptr::eq(path, presumed.path));
            let file = known.map_or_else(|| places.file(presumed.path), |(.., file)| file);
            latest = Some((inclusion, presumed.path, file));
            TokenPlace { file, line: presumed.line, column: presumed.column }
        };
        let tokens = body.origins.iter().map(place).collect();
        // The end of a macro's arguments is not among the places, so an edit could hide there.
        let is_rigid = is_rigid && body.origins.last().is_some_and(|last| !last.is_in_macro());
        FunctionPlaces { tokens, shift: 0, is_rigid }
    }

    fn token_place(&self, places: &mut Places, origin: Origin) -> TokenPlace {
        let presumed = self.record.sources.presumed(self.record.sources.use_site(origin));
        TokenPlace { file: places.file(presumed.path), line: presumed.line, column: presumed.column }
    }
}

//! Keeps the salsa inputs of one [`Unit`] in step with its files, setting only those that differ.
//!
//! An edit within one body is patched in. Any other runs the skeleton pass again, and its results are compared with the
//! inputs. Either way the inputs end up exactly as a cold start would make them.

use std::{
    io,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
    sync::Arc,
};

use rustc_hash::FxHashMap;
use salsa::{Database, Durability, Setter};

use super::{Function, Reason, Unit, View, check_function};
use crate::{
    Name, Options,
    diagnostics::{Diagnostic, Report},
    sema::{CheckedUnit, FileScope},
    skeleton::{Definition, Findings, FunctionText, Patch, Skeleton},
    source::{Dependency, Edit, FileSystem, Places, SourceBytes, is_absent},
    token::Token,
};

/// For how many skeleton passes a function that has gone keeps its memos, in case a stray brace hid it. Salsa never
/// frees an input, so after that the input is given to another function.
const RETIREMENT: u64 = 8;

/// Whether [`Engine::update`] may be called. If not, nothing is kept for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builds {
    One,
    Many,
}

pub struct Engine {
    unit: Unit,
    options: Arc<Options>,
    main: PathBuf,
    pub(super) skeleton: Skeleton,
    /// One for each of the skeleton's bodies.
    current: Vec<Current>,
    /// The functions that have left the unit, each with the pass that it left in.
    retired: FxHashMap<Name, (Function, u64)>,
    passes: u64,
    /// How many of them have been told of.
    reported_passes: u64,
    reasons: FxHashMap<Name, Reason>,
    /// Whether a reason is to name the macro that changed a body, which takes two skeletons in memory at once.
    pub blames_macros: bool,
    /// Whether nothing but bodies, and what their names mean, has changed since the reasons were cleared.
    only_bodies_changed: bool,
}

struct Current {
    function: Function,
    /// Its parser's and checker's diagnostics, unless an input has changed since they were fetched.
    diagnostics: Option<Vec<Diagnostic>>,
}

/// The files as the engine knows them: those that were reported changed as just read, and the others as before.
struct Snapshot<'a> {
    files: &'a dyn FileSystem,
    known: FxHashMap<PathBuf, Option<SourceBytes>>,
}

impl FileSystem for Snapshot<'_> {
    fn read(&self, path: &Path) -> io::Result<SourceBytes> {
        match self.known.get(path) {
            Some(known) => known.clone().ok_or_else(|| io::ErrorKind::NotFound.into()),
            None => self.files.read(path),
        }
    }

    fn identity(&self, path: &Path) -> PathBuf {
        self.files.identity(path)
    }

    fn now(&self) -> u64 {
        self.files.now()
    }
}

/// Sets an input's field unless it already has the value, and says whether it did.
macro_rules! set_if_changed {
    ($db:expr, $input:expr, $field:ident, $setter:ident, $value:expr) => {{
        let value = $value;
        let differs = *$input.$field($db) != value;
        if differs {
            $input.$setter($db).to(value);
        }
        differs
    }};
}

/// Promises that these fields will not be set again, so that salsa need not record who reads them.
macro_rules! freeze {
    ($db:expr, $input:expr, $($setter:ident),*) => {$(
        let value = $input.$setter($db).to(Default::default());
        $input.$setter($db).with_durability(Durability::NEVER_CHANGE).to(value);
    )*};
}

impl Engine {
    /// Preprocesses the file and checks its file-scope declarations. Needs a stack of [`Options::stack_size`].
    pub fn open(db: &mut dyn Database, files: &dyn FileSystem, options: &Options, main: &Path, builds: Builds) -> Self {
        let options = Arc::new(options.clone());
        let unit = Unit::builder(options.clone(), main.as_os_str().as_bytes().to_vec(), builds == Builds::One)
            .durability(Durability::HIGH)
            .options_durability(Durability::NEVER_CHANGE)
            .is_built_once_durability(Durability::NEVER_CHANGE)
            .description_durability(Durability::LOW)
            .places_durability(Durability::LOW)
            .new(db);
        let (skeleton, findings) = Skeleton::build(files, &options, main);
        let (retired, reasons) = Default::default();
        let mut engine = Self {
            unit,
            options,
            main: main.to_owned(),
            skeleton,
            current: Vec::new(),
            retired,
            passes: 0,
            reported_passes: 0,
            reasons,
            blames_macros: false,
            only_bodies_changed: false,
        };
        engine.adopt(db, findings, None);
        if builds == Builds::One {
            freeze!(db, unit, set_functions, set_function_index, set_data, set_data_index, set_aliases, set_assembly);
        }
        engine
    }

    /// Reads these paths again, which are among [`Self::paths`]. Returns whether any of them really changed.
    pub fn update(&mut self, db: &mut dyn Database, files: &dyn FileSystem, changed: &[PathBuf]) -> bool {
        let mut fresh = FxHashMap::default();
        let (mut edits, mut has_other_changes) = (Vec::new(), false);
        for path in changed {
            if fresh.contains_key(path) || !self.skeleton.record.depends_on(path) {
                continue;
            }
            let new = files.read(path);
            match (self.known_text(path), &new) {
                (Some(Some(old)), Ok(new)) => {
                    edits.extend(Edit::between(&old, new).map(|edit| (path, edit, new.clone())))
                }
                (Some(None), Err(error)) if is_absent(error) => {}
                _ => has_other_changes = true,
            }
            fresh.insert(path.clone(), new.ok());
        }
        // A link that now leads to a copy of its old target changes nothing but what `#pragma once` sees.
        has_other_changes |= changed.iter().any(|path| self.skeleton.record.identity_has_changed(files, path));
        has_other_changes |= self.skeleton.record.time_has_changed(files);
        if edits.is_empty() && !has_other_changes {
            return false;
        }
        if let [(path, edit, text)] = &edits[..]
            && !has_other_changes
            && let Some(patch) = self.skeleton.patch(path, *edit, text.clone())
        {
            let replayed: Vec<usize> = patch.replayed.iter().map(|replayed| replayed.body).collect();
            self.apply(db, patch);
            self.update_places(db, Some(*edit), &replayed);
            return true;
        }
        let unchanged = self.paths().iter().filter(|dependency| !fresh.contains_key(&dependency.path));
        let mut known: FxHashMap<_, _> =
            unchanged.filter_map(|it| Some((it.path.clone(), self.known_text(&it.path)?))).collect();
        known.extend(fresh.into_iter().filter(|(_, text)| text.is_some()));
        if !self.blames_macros {
            self.skeleton.shed();
        }
        let (skeleton, findings) = Skeleton::build(&Snapshot { files, known }, &self.options, &self.main);
        let old = std::mem::replace(&mut self.skeleton, skeleton);
        self.adopt(db, findings, Some(&old));
        true
    }

    /// What a path held when it was last read: nothing if it could not be read, and `Some(None)` if it was absent.
    fn known_text(&self, path: &Path) -> Option<Option<SourceBytes>> {
        let record = &self.skeleton.record;
        Some(record.loaded(path)?.map(|file| record.sources.text(file).clone()))
    }

    fn apply(&mut self, db: &mut dyn Database, patch: Patch) {
        for replayed in patch.replayed {
            let current = &mut self.current[replayed.body];
            let old = current.function.text(db);
            let (head, body) = old.tokens.split_at(replayed.head_length);
            if body != replayed.tokens {
                let text = FunctionText { tokens: [head, &replayed.tokens].concat(), pragmas: old.pragmas.clone() };
                current.function.set_text(db).to(text);
                current.diagnostics = None;
                self.reasons
                    .insert(current.function.name(db), if replayed.was_edited { Reason::Body } else { Reason::Line });
            }
        }
        for body in patch.moved {
            let function = self.current[body].function;
            if self.move_lines(db, function, body) {
                self.current[body].diagnostics = None;
                self.reasons.entry(function.name(db)).or_insert(Reason::Line);
            }
        }
    }

    /// Brings the inputs into line with a new skeleton.
    fn adopt(&mut self, db: &mut dyn Database, findings: Findings, old: Option<&Skeleton>) {
        self.passes += 1;
        let Findings { tokens, definitions, unit: CheckedUnit { scope, data, aliases, asm, .. } } = findings;
        let scope = Arc::new(scope);
        let previous = self.current.drain(..).enumerate();
        let mut previous: FxHashMap<_, _> = previous.map(|(body, it)| (it.function.name(db), (body, it))).collect();
        let mut functions = Vec::with_capacity(definitions.len());
        for (body, definition) in definitions.into_iter().enumerate() {
            let name = definition.function.link_name;
            let (old_body, mut current) = match previous.remove(&name) {
                Some((old_body, current)) => (Some(old_body), current),
                None if let Some(function) = self.revive(db, name) => (None, Current { function, diagnostics: None }),
                None => {
                    let (view, lines) = (View::new(scope.clone(), definition.position), self.skeleton.lines(body));
                    let function = Function::builder(
                        self.unit,
                        name,
                        lines,
                        definition.is_bundled,
                        definition.text(&tokens),
                        definition.function,
                        view,
                    );
                    let function = match self.unit.is_built_once(db) {
                        true => function.durability(Durability::NEVER_CHANGE),
                        false => function.name_durability(Durability::HIGH).is_bundled_durability(Durability::HIGH),
                    };
                    functions.push(function.unit_durability(Durability::NEVER_CHANGE).new(db));
                    self.current.push(Current { function: functions[body], diagnostics: None });
                    self.reasons.extend(old.map(|_| (name, Reason::New)));
                    continue;
                }
            };
            if let Some(mut reason) = self.refresh(db, current.function, body, definition, &tokens, &scope) {
                let changed_macro = || self.skeleton.changed_macro(body, old?, old_body?);
                if reason == Reason::Body
                    && self.blames_macros
                    && let Some(name) = changed_macro()
                {
                    reason = Reason::Macro(name);
                }
                self.reasons.insert(name, if old_body.is_some() { reason } else { Reason::New });
                current.diagnostics = None;
            }
            functions.push(current.function);
            self.current.push(current);
        }
        for bundled in self.current.iter_mut().filter(|current| current.function.is_bundled(db)) {
            bundled.diagnostics = Some(Vec::new());
        }
        for (name, (_, Current { function, .. })) in previous {
            function.view(db).release();
            self.retired.insert(name, (function, self.passes));
        }
        let unit = self.unit;
        let function_index: FxHashMap<_, _> = functions.iter().map(|&function| (function.name(db), function)).collect();
        let data_index: FxHashMap<_, _> =
            data.iter().enumerate().map(|(index, data)| (data.symbol.name, index)).collect();
        let file_name = self.skeleton.record.listed_source().unwrap_or(&self.main).as_os_str().as_bytes().to_vec();
        let changes = [
            set_if_changed!(db, unit, file_name, set_file_name, file_name),
            set_if_changed!(db, unit, function_index, set_function_index, function_index),
            set_if_changed!(db, unit, functions, set_functions, functions),
            set_if_changed!(db, unit, data_index, set_data_index, data_index),
            set_if_changed!(db, unit, data, set_data, data),
            set_if_changed!(db, unit, aliases, set_aliases, aliases),
            set_if_changed!(db, unit, assembly, set_assembly, asm),
        ];
        self.only_bodies_changed &= !changes.contains(&true);
        if self.options.traces_source() {
            unit.set_description(db).to(Arc::new(scope.describe()));
        }
        self.update_places(db, None, &[]);
    }

    /// Follows the skeleton pass, or one edit that was patched in.
    fn update_places(&self, db: &mut dyn Database, edit: Option<Edit>, replayed: &[usize]) {
        if !self.options.traces_source() {
            return;
        }
        let old = self.unit.set_places(db).to(Places::default());
        let mut places = edit.map(|_| old).unwrap_or_default();
        replayed.iter().for_each(|&body| _ = places.functions.remove(&self.current[body].function.name(db)));
        let functions = self.current.iter().map(|current| current.function).enumerate();
        let bodies = functions.filter(|(_, function)| !function.is_bundled(db));
        let (bodies, description) =
            (bodies.map(|(body, function)| (body, function.name(db))), self.unit.description(db));
        let objects = self.unit.data(db).iter().filter_map(|data| Some(description.objects.get(&data.symbol.name)?.0));
        self.skeleton.update_places(&mut places, bodies, objects, edit);
        self.unit.set_places(db).to(places);
    }

    /// The input that this name once had, or else one whose function has been gone for long.
    fn revive(&mut self, db: &mut dyn Database, name: Name) -> Option<Function> {
        if let Some((function, _)) = self.retired.remove(&name) {
            return Some(function);
        }
        let (_, (function, _)) = self.retired.extract_if(|_, &mut (_, pass)| pass + RETIREMENT < self.passes).next()?;
        function.set_name(db).to(name);
        Some(function)
    }

    /// Sets whichever of a function's inputs differ, and gives the most telling of the differences.
    fn refresh(
        &mut self,
        db: &mut dyn Database,
        function: Function,
        body: usize,
        new: Definition,
        tokens: &[Token],
        scope: &Arc<FileScope>,
    ) -> Option<Reason> {
        let changed_keys = function.view(db).redirect(scope, new.position);
        if !changed_keys.is_empty() {
            function.set_view(db).to(View::new(scope.clone(), new.position));
        }
        let is_new = function.is_bundled(db) != new.is_bundled;
        if is_new {
            function.set_is_bundled(db).to(new.is_bundled);
        }
        let has_new_text = !new.has_text(tokens, function.text(db));
        if has_new_text {
            function.set_text(db).to(new.text(tokens));
        }
        let has_new_head = set_if_changed!(db, function, definition, set_definition, new.function);
        self.only_bodies_changed &= !is_new && !has_new_head;
        let reasons = [
            is_new.then_some(Reason::New),
            has_new_text.then_some(Reason::Body),
            changed_keys.into_iter().map(Reason::for_key).min(),
            has_new_head.then_some(Reason::Declaration(function.name(db))),
            self.move_lines(db, function, body).then_some(Reason::Line),
        ];
        reasons.into_iter().flatten().next()
    }

    /// Sets the values of a function's `__LINE__`s. Returns whether they changed and are more than data.
    fn move_lines(&self, db: &mut dyn Database, function: Function, body: usize) -> bool {
        set_if_changed!(db, function, lines, set_lines, self.skeleton.lines(body)) && function.view(db).needs_lines()
    }

    pub fn unit(&self) -> Unit {
        self.unit
    }

    /// The functions whose check may have to run for the next [`Self::reports`]. Asking for their
    /// [`super::function_hir`] on several threads first makes that call quick.
    pub fn unchecked_functions(&self) -> Vec<Function> {
        self.current.iter().filter(|current| current.diagnostics.is_none()).map(|current| current.function).collect()
    }

    /// Whether there is an error outside the bodies. A body may then be checked as far as it goes, but not compiled.
    pub fn has_invalid_declarations(&self) -> bool {
        self.skeleton.reports(std::iter::repeat(&[][..])).iter().any(Report::is_error)
    }

    /// Every diagnostic to show, in source order. The unit may be compiled if none is an error.
    pub fn reports(&mut self, db: &dyn Database) -> Vec<Report> {
        for current in self.current.iter_mut().filter(|current| current.diagnostics.is_none()) {
            current.diagnostics = Some(check_function(db, current.function).diagnostics.to_vec());
        }
        self.skeleton.reports(self.current.iter().map(|current| current.diagnostics.as_deref().unwrap_or_default()))
    }

    /// Why the inputs of each function have changed since [`Self::clear_reasons`], by link name.
    pub fn reasons(&self) -> &FxHashMap<Name, Reason> {
        &self.reasons
    }

    /// How often the skeleton pass has run since the last call.
    pub fn take_recent_passes(&mut self) -> u64 {
        self.passes - std::mem::replace(&mut self.reported_passes, self.passes)
    }

    pub fn clear_reasons(&mut self) {
        self.reasons = FxHashMap::default();
        self.only_bodies_changed = true;
    }

    /// The functions that have a reason, if no other input has changed but the values of lines that are only data.
    pub fn edited_bodies(&self, db: &dyn Database) -> Option<Vec<Function>> {
        let index = self.unit.function_index(db);
        self.only_bodies_changed.then(|| self.reasons.keys().map(|name| index[name]).collect())
    }

    /// The files that were read, the main file first, and the paths that were tried and missing.
    pub fn paths(&self) -> &[Dependency] {
        self.skeleton.record.dependencies()
    }
}

//! Waits for saves.
//!
//! Editors save by renaming over a file, which ends a watch on the file itself, so this watches folders.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use notify::event::{AccessKind, AccessMode, ModifyKind, RenameMode};
use notify::{Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Error;
use crate::database::Interrupt;
use crate::output::folder_of;

/// How long to wait for the rest of a save that has only removed, created or partly written a file.
const QUIET_PERIOD: Duration = Duration::from_millis(100);
/// As many links as Linux follows in one path.
const MAX_LINKS: usize = 40;

pub struct Monitor {
    watcher: RecommendedWatcher,
    events: Receiver<notify::Result<Event>>,
    folders: FxHashSet<PathBuf>,
    /// For each entry of a watched folder, the followed paths that a change to it affects.
    entries: FxHashMap<PathBuf, Vec<PathBuf>>,
    followed: FxHashSet<PathBuf>,
    /// The keys of `entries`, for the watcher's thread, which raises the interrupt when one of them is saved.
    alarms: Arc<Mutex<FxHashSet<PathBuf>>>,
    interrupt: Interrupt,
}

fn watch_error(error: impl ToString) -> Error {
    Error::new(format!("cannot watch for changes: {}", error.to_string()))
}

fn ends_save(kind: EventKind) -> bool {
    matches!(
        kind,
        EventKind::Access(AccessKind::Close(AccessMode::Write)) | EventKind::Modify(ModifyKind::Name(RenameMode::To))
    )
}

impl Monitor {
    pub fn new(interrupt: Interrupt) -> Result<Monitor, Error> {
        let (sender, events) = channel();
        let config = Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        let alarms = Arc::new(Mutex::new(FxHashSet::default()));
        let (watched, raised) = (alarms.clone(), interrupt.clone());
        // Both happen under the lock, so the interrupt is raised only while its event is still to be taken.
        let forward = move |event: notify::Result<Event>| {
            let watched = watched.lock().expect("no holder of the lock panics");
            if event
                .as_ref()
                .is_ok_and(|event| ends_save(event.kind) && event.paths.iter().any(|path| watched.contains(path)))
            {
                raised.set(true);
            }
            _ = sender.send(event);
        };
        let watcher = RecommendedWatcher::new(forward, config).map_err(watch_error)?;
        Ok(Monitor {
            watcher,
            events,
            folders: Default::default(),
            entries: Default::default(),
            followed: Default::default(),
            alarms,
            interrupt,
        })
    }

    /// Follows these paths, which need not exist. Returns the new ones: they may have changed since they were read.
    pub fn follow<'a>(&mut self, paths: impl Iterator<Item = &'a Path>) -> Result<Vec<PathBuf>, Error> {
        let added: Vec<PathBuf> = paths.filter(|path| !self.followed.contains(*path)).map(Path::to_owned).collect();
        added.iter().try_for_each(|path| self.watch_route(path))?;
        self.followed.extend(added.iter().cloned());
        Ok(added)
    }

    /// Watches each folder entry that decides what `path` leads to: the links on the way, the file and its folder, or
    /// the first entry that is missing.
    fn watch_route(&mut self, path: &Path) -> Result<(), Error> {
        let mut rest = std::path::absolute(path).map_err(watch_error)?;
        for _ in 0..MAX_LINKS {
            let mut entry = PathBuf::new();
            let mut components = rest.components();
            let link = loop {
                match components.next() {
                    Some(std::path::Component::ParentDir) => _ = entry.pop(),
                    Some(component) => entry.push(component),
                    None => break None,
                }
                if !entry.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
                    break entry.read_link().ok();
                }
            };
            self.watch_entry(&entry, path)?;
            let Some(link) = link else { break };
            rest = folder_of(&entry).join(link).components().chain(components).collect();
        }
        Ok(())
    }

    fn watch_entry(&mut self, entry: &Path, path: &Path) -> Result<(), Error> {
        let folder = folder_of(entry);
        if self.folders.insert(folder.to_owned()) {
            self.watcher.watch(folder, RecursiveMode::NonRecursive).map_err(watch_error)?;
        }
        for key in [entry, folder] {
            self.alarms.lock().expect("no holder of the lock panics").insert(key.to_owned());
            let affected = self.entries.entry(key.to_owned()).or_default();
            if !affected.iter().any(|known| known == path) {
                affected.push(path.to_owned());
            }
        }
        Ok(())
    }

    /// Blocks until a save is complete, and returns the followed paths that it touched.
    pub fn next_save(&mut self) -> Result<Vec<PathBuf>, Error> {
        // For each touched path, whether its last event ended a save.
        let mut touched = FxHashMap::<PathBuf, bool>::default();
        let mut last_touch = Instant::now();
        loop {
            let event = match touched.values().all(|&is_complete| is_complete) {
                _ if touched.is_empty() => self.events.recv().map_err(RecvTimeoutError::from),
                true => self.events.recv_timeout(Duration::ZERO),
                false => self.events.recv_timeout(QUIET_PERIOD.saturating_sub(last_touch.elapsed())),
            };
            let event = match event {
                Ok(event) => event,
                Err(RecvTimeoutError::Timeout) => {
                    let _no_event_in_flight = self.alarms.lock().expect("no holder of the lock panics");
                    self.interrupt.set(false);
                    let Ok(event) = self.events.try_recv() else { break };
                    event
                }
                Err(error) => return Err(watch_error(error)),
            };
            let event = event.map_err(watch_error)?;
            for (path, is_complete) in self.affected(&event) {
                touched.insert(path, is_complete);
                last_touch = Instant::now();
            }
        }
        // A link or a folder on the way may have come or gone.
        touched.keys().try_for_each(|path| self.watch_route(path))?;
        Ok(touched.into_keys().collect())
    }

    fn affected(&mut self, event: &Event) -> Vec<(PathBuf, bool)> {
        if event.need_rescan() {
            return self.followed.iter().map(|path| (path.clone(), false)).collect();
        }
        let is_complete = match event.kind {
            kind if ends_save(kind) => true,
            // `Both` repeats a `From` and a `To`.
            EventKind::Access(_) | EventKind::Modify(ModifyKind::Name(RenameMode::Both)) => return Vec::new(),
            _ => false,
        };
        if matches!(event.kind, EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))) {
            for path in &event.paths {
                self.folders.remove(path);
            }
        }
        let paths = event.paths.iter().filter_map(|entry| self.entries.get(entry)).flatten();
        paths.map(|path| (path.clone(), is_complete)).collect()
    }
}

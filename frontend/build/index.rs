//! Lays out the index that `src/intrinsics/catalogue.rs` reads.

use std::collections::HashMap;

use crate::Result;
use crate::shared::codec::{Availability, Codec};
use crate::shared::meaning::Meaning;
use crate::shared::types::{Signature, Type};

#[derive(Default)]
pub struct Index {
    pub records: Vec<u8>,
    pub catalogues: Vec<String>,
    spellings: HashMap<Box<str>, Spelling>,
}

struct Spelling {
    offset: u32,
    intrinsics: Vec<Overload>,
}

struct Overload {
    record: u32,
    architecture: Option<Box<str>>,
    parameters: Vec<Type>,
}

impl Index {
    pub fn catalogue(&mut self, name: &str) -> u8 {
        let position = self.catalogues.iter().position(|known| known == name).unwrap_or_else(|| {
            self.catalogues.push(name.into());
            self.catalogues.len() - 1
        });
        assert!(position < 32, "a set of catalogues has 32 bits");
        position as u8
    }

    pub fn add(
        &mut self,
        [name, overloaded]: [Box<str>; 2],
        availability: &Availability,
        signature: &Signature,
        meaning: &Meaning,
    ) -> Result<()> {
        let record = self.records.len() as u32;
        name.write(&mut self.records);
        availability.write(&mut self.records);
        signature.write(&mut self.records);
        meaning.write(&mut self.records);

        let overload = || Overload {
            record,
            architecture: availability.architecture.clone(),
            parameters: signature.parameters.iter().map(|parameter| parameter.ty.clone()).collect(),
        };
        if overloaded != name {
            let offset = self.records.len() as u32;
            if !self.spellings.contains_key(&overloaded) {
                overloaded.write(&mut self.records);
            }
            self.add_spelling(overloaded, offset, overload())?;
        }
        self.add_spelling(name, record, overload())
    }

    fn add_spelling(&mut self, name: Box<str>, offset: u32, new: Overload) -> Result<()> {
        let spelling = self.spellings.entry(name.clone()).or_insert(Spelling { offset, intrinsics: Vec::new() });
        let clashes = |old: &Overload| {
            let apart =
                old.architecture.is_some() && new.architecture.is_some() && old.architecture != new.architecture;
            !apart && old.parameters == new.parameters
        };
        if spelling.intrinsics.iter().any(clashes) {
            return Err(format!("`{name}` already exists with these parameters"));
        }
        spelling.intrinsics.push(new);
        Ok(())
    }

    pub fn sorted_names(&self) -> Vec<u8> {
        let mut spellings: Vec<_> = self.spellings.iter().collect();
        spellings.sort_by_key(|&(name, _)| name);
        let mut bytes = Vec::new();
        for (_, spelling) in spellings {
            for intrinsic in &spelling.intrinsics {
                bytes.extend(spelling.offset.to_le_bytes());
                bytes.extend(intrinsic.record.to_le_bytes());
            }
        }
        bytes
    }
}

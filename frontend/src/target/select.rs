//! Turns triples, processor names and feature lists into a [`Target`]. Errors are messages for the user.

use target_lexicon::{Aarch64Architecture, Architecture, ArmArchitecture, Environment, OperatingSystem, Triple};

use super::{Arch, Feature, Features, FloatAbi, Target, cpus};

pub const TRIPLES: [&str; 6] = [
    "x86_64-linux-gnu",
    "aarch64-linux-gnu",
    "arm-linux-gnueabihf",
    "arm-linux-gnueabi",
    "armeb-linux-gnueabihf",
    "nvptx64-nvidia-cuda",
];

/// The candidate that `word` is most likely a misspelling of.
pub fn suggestion<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let scored = candidates.into_iter().map(|candidate| (strsim::osa_distance(word, candidate), candidate));
    scored.min().filter(|&(distance, _)| distance <= word.len().div_ceil(3)).map(|(_, candidate)| candidate)
}

fn unknown<'a>(what: &str, word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let candidates: Vec<&str> = candidates.into_iter().collect();
    match suggestion(word, candidates.iter().copied()) {
        Some(candidate) => format!("unknown {what} '{word}'; did you mean '{candidate}'?"),
        None if candidates.is_empty() => format!("unknown {what} '{word}'"),
        None => format!("unknown {what} '{word}'; vcc knows {}", candidates.join(", ")),
    }
}

impl Target {
    pub fn from_triple(text: &str) -> Result<Target, String> {
        let unknown_triple = || unknown("target triple", text, TRIPLES);
        // clang takes `none` for a vendor and several spellings of an architecture; target-lexicon has one of each.
        let normal = text.replacen("-none-linux", "-unknown-linux", 1);
        let (arch, rest) = normal.split_at(normal.find('-').unwrap_or(normal.len()));
        let arch = match arch {
            "arm64" => "aarch64",
            "amd64" => "x86_64",
            "armv7l" => "armv7",
            "armv7eb" => "armebv7r",
            "armv8a" | "armv8l" => "armv8",
            other => other,
        };
        let triple: Triple = format!("{arch}{rest}").parse().map_err(|_| unknown_triple())?;
        let system =
            if triple.architecture == Architecture::Nvptx64 { OperatingSystem::Cuda } else { OperatingSystem::Linux };
        let environments = [Environment::Unknown, Environment::Gnu, Environment::Gnueabi, Environment::Gnueabihf];
        if ![system, OperatingSystem::Unknown].contains(&triple.operating_system)
            || !environments.contains(&triple.environment)
        {
            return Err(unknown_triple());
        }
        match triple.architecture {
            Architecture::X86_64 => Ok(Target::baseline(Arch::X86_64)),
            Architecture::Aarch64(Aarch64Architecture::Aarch64) => Ok(Target::baseline(Arch::AArch64)),
            Architecture::Nvptx64 => Ok(Target::baseline(Arch::Nvptx64)),
            Architecture::Arm(version) => {
                use ArmArchitecture::*;
                let mut target = Target::baseline(Arch::Arm);
                match version {
                    Arm | Armv7 | Armv7a => {}
                    Armeb | Armebv7r => target.big_endian = true,
                    Armv8 => target.set_processor("armv8-a")?,
                    _ => return Err(unknown_triple()),
                }
                if triple.environment != Environment::Gnueabihf {
                    target.float_abi = FloatAbi::SoftFp;
                }
                Ok(target)
            }
            _ => Err(unknown_triple()),
        }
    }

    /// Applies `-march=` or `-mcpu=`: a name, and on Arm any number of `+extension` and `+noextension`.
    pub fn set_processor(&mut self, text: &str) -> Result<(), String> {
        let (name, extensions) = text.split_once('+').unwrap_or((text, ""));
        if self.arch == Arch::Nvptx64 {
            let names: Vec<String> = cpus::gpu_names().collect();
            let index = names.iter().position(|known| known == text);
            let index = index.ok_or_else(|| unknown("GPU architecture", text, names.iter().map(String::as_str)))?;
            self.compute_capability = cpus::COMPUTE_CAPABILITIES[index];
            return Ok(());
        }
        self.features = self.processor_features(name)?;
        extensions.split('+').filter(|extension| !extension.is_empty()).try_for_each(|name| self.toggle(name, "no"))
    }

    fn processor_features(&self, name: &str) -> Result<Features, String> {
        let table = cpus::processors(self.arch);
        // clang also takes `armv8a` for `armv8-a`.
        let dashed = format!("{}-a", name.strip_suffix('a').unwrap_or(name));
        let listed = cpus::features(table, name).or_else(|| cpus::features(table, &dashed));
        let names = match (self.arch, listed) {
            (_, Some(names)) => names.collect(),
            (Arch::X86_64, _) if name == "native" => cpus::native_x86_64().ok_or("'native' needs an x86-64 host")?,
            (Arch::X86_64, _) if cpus::X86_64_REFUSED.split(' ').any(|refused| refused == name) => {
                return Err(format!("'{name}' has AVX-512, which vcc does not implement; use 'x86-64-v3'"));
            }
            (Arch::Arm, _) if name.starts_with("cortex-m") || name.contains("-m") => {
                return Err(format!("'{name}' runs only Thumb code, and vcc emits A32"));
            }
            _ => return Err(unknown("target CPU", name, cpus::names(table))),
        };
        names.into_iter().try_fold(Features::NONE, |all, name| match Feature::from_name(name, self.arch) {
            Some(feature) => Ok(all.enable(feature, self.arch)),
            None => Ok(all.union(self.processor_features(name)?)),
        })
    }

    /// Applies `-mfpu=`.
    pub fn set_fpu(&mut self, name: &str) -> Result<(), String> {
        let names = cpus::features(cpus::FPUS, name).ok_or_else(|| unknown("FPU", name, cpus::names(cpus::FPUS)))?;
        let mut fpu = Target { features: Features::NONE, ..*self };
        names.into_iter().try_for_each(|name| fpu.set_feature(name, true))?;
        use Feature::*;
        let lacking = Features::of(&[D32, HalfConvert, Vfp4, FpArmv8, Neon, Aes, Sha2]).without(fpu.features);
        self.features = lacking.iter().fold(self.features, Features::disable).union(fpu.features);
        Ok(())
    }

    /// Switches a feature on with all that it implies, or off with all that needs it.
    pub fn set_feature(&mut self, name: &str, enabled: bool) -> Result<(), String> {
        use Feature::*;
        let is_arm = matches!(self.arch, Arch::Arm | Arch::AArch64);
        let named;
        let features: &[Feature] = match name {
            "crypto" if self.arch == Arch::AArch64 && self.has(V84) => &[Aes, Sha2, Sha3, Sm4],
            "crypto" if is_arm => &[Aes, Sha2],
            "simd" if is_arm => &[Neon],
            "rdma" if is_arm => &[Rdm],
            "complxnum" if is_arm => &[Fcma],
            "fullfp16" if is_arm => &[Fp16],
            "fp16" if is_arm && enabled && self.has(V84) && !self.has(V9) => &[Fp16Fml],
            "fp" if is_arm && enabled => &[],
            "fp-armv8" if self.arch == Arch::AArch64 && enabled => &[],
            _ if self.arch == Arch::AArch64 && cpus::AARCH64_UNUSED.split(' ').any(|unused| unused == name) => &[],
            "sve-aes" if self.arch == Arch::AArch64 => &[Sve2Aes],
            "sve-sha3" if self.arch == Arch::AArch64 => &[Sve2Sha3],
            "sve-sm4" if self.arch == Arch::AArch64 => &[Sve2Sm4],
            "sve-bitperm" if self.arch == Arch::AArch64 => &[Sve2BitPerm],
            "sse4" if self.arch == Arch::X86_64 => {
                if enabled {
                    &[Sse42]
                } else {
                    &[Sse41]
                }
            }
            _ if self.arch == Arch::X86_64 && name.starts_with("avx512") => {
                return if enabled { Err(format!("vcc does not implement AVX-512 ('{name}')")) } else { Ok(()) };
            }
            _ => {
                let known = Feature::all(self.arch).map(Feature::name);
                named = [Feature::from_name(name, self.arch).ok_or_else(|| unknown("target feature", name, known))?];
                &named
            }
        };
        for &feature in features {
            self.features =
                if enabled { self.features.enable(feature, self.arch) } else { self.features.disable(feature) };
        }
        let floor = Target::baseline(self.arch).features.without(Features::of(&[Mmx]));
        match floor.without(self.features).iter().next() {
            Some(lost) => Err(format!("vcc cannot generate code for this target without '{}'", lost.name())),
            None => Ok(()),
        }
    }

    fn toggle(&mut self, name: &str, negation: &str) -> Result<(), String> {
        match name.strip_prefix(negation) {
            Some(name) => self.set_feature(name, false),
            None => self.set_feature(name, true),
        }
    }

    /// The features of a function with `__attribute__((target(text)))`.
    pub fn features_with_attribute(&self, text: &str) -> Result<Features, String> {
        let mut target = *self;
        for item in text.split(',').map(str::trim) {
            match item.split_once('=') {
                Some(("arch" | "cpu", processor)) => {
                    let before = target.features;
                    target.set_processor(processor)?;
                    target.features = target.features.union(before);
                }
                Some(("fpu", name)) if self.arch == Arch::Arm => target.set_fpu(name)?,
                Some(("tune", _)) => {}
                None if item == "default" || item == "arm" && self.arch == Arch::Arm => {}
                _ => {
                    for name in item.split('+').filter(|name| !name.is_empty()) {
                        target.toggle(name, if name.starts_with("no-") { "no-" } else { "no" })?;
                    }
                }
            }
        }
        Ok(target.features)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_processor_and_fpu_names_known_features() {
        for arch in [Arch::X86_64, Arch::AArch64, Arch::Arm] {
            for name in cpus::names(cpus::processors(arch)) {
                assert_eq!(Target::baseline(arch).set_processor(name), Ok(()));
            }
        }
        for name in cpus::names(cpus::FPUS) {
            assert_eq!(Target::baseline(Arch::Arm).set_fpu(name), Ok(()));
        }
    }

    #[test]
    fn triples_are_read_as_clang_reads_them() {
        for triple in TRIPLES {
            assert_eq!(Target::from_triple(triple).map(|target| target.multiarch()), Ok(triple));
        }
        for spelling in ["aarch64-none-linux-gnu", "arm64-unknown-linux", "aarch64"] {
            assert_eq!(Target::from_triple(spelling), Ok(Target::baseline(Arch::AArch64)));
        }
        assert!(Target::from_triple("x86_64-pc-windows-msvc").is_err());
        assert!(Target::from_triple("aarch46-linux-gnu").unwrap_err().contains("did you mean 'aarch64-linux-gnu'"));
    }

    #[test]
    fn removing_a_feature_removes_what_needs_it() {
        let mut target = Target::baseline(Arch::AArch64);
        target.set_processor("armv9-a+sve2p1+nosve").unwrap();
        assert!(target.has(Feature::Neon) && !target.has(Feature::Sve2) && !target.has(Feature::Sve2p1));
    }
}

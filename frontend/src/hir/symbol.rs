//! Where a symbol can be bound, which follows from its declarations and the command line.

use super::{Linkage, Symbol, SymbolKind, TlsModel, Visibility};
use crate::Options;
use crate::options::Relocation;

impl Symbol {
    /// Settles `binds_locally` and the cheapest valid TLS model. `is_defined` says whether this unit has a definition,
    /// before or after the reference.
    pub fn bound(mut self, is_defined: bool, options: &Options) -> Symbol {
        let is_executable = options.code.relocation != Relocation::Pic;
        let is_emitted = is_defined && self.linkage != Linkage::InlineOnly;
        self.binds_locally = match self.linkage {
            Linkage::Internal => true,
            Linkage::Weak if !is_emitted => false,
            _ if self.visibility != Visibility::Default => true,
            Linkage::Common => options.code.relocation == Relocation::Static,
            _ => is_emitted && is_executable,
        };
        if let SymbolKind::ThreadLocal(model) = &mut self.kind {
            let valid = match (is_executable, self.binds_locally) {
                (true, true) => TlsModel::LocalExec,
                (true, false) => TlsModel::InitialExec,
                (false, true) => TlsModel::LocalDynamic,
                (false, false) => TlsModel::GeneralDynamic,
            };
            *model = valid.max(*model).max(options.code.tls_model.unwrap_or(valid));
        }
        self
    }
}

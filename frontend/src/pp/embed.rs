//! `#embed` and `__has_embed` (C23 6.10.4).

use super::{Preprocessor, include::HeaderName, macros::parenthesized_length, symbols::PpToken};
use crate::{
    source::{FileId, SourceBytes},
    token::{Punctuator, TokenKind},
};

#[derive(Default)]
struct Parameters<'a> {
    limit: Option<usize>,
    prefix: &'a [PpToken],
    suffix: &'a [PpToken],
    if_empty: &'a [PpToken],
}

impl Preprocessor<'_> {
    pub(super) fn embed(&mut self, directive: PpToken) {
        let Some((header, rest)) = self.read_header_name() else { return };
        let parameters = match self.embed_parameters(&rest) {
            Ok(parameters) => parameters,
            Err(name) => return self.error(name.origin, format!("invalid embed parameter '{}'", self.text(name))),
        };
        let Some(found) = self.find_or_report(&header, false) else { return };
        let bytes = self.resource(found.file);
        let bytes = &bytes[..bytes.len().min(parameters.limit.unwrap_or(usize::MAX))];
        if bytes.is_empty() {
            return self.push_tokens(parameters.if_empty);
        }
        if bytes.len() > super::TOKEN_LIMIT / 2 {
            return self.fatal(
                header.origin,
                format!("file is too large to embed: the limit is {} bytes", super::TOKEN_LIMIT / 2),
            );
        }
        let origin = directive.origin;
        let number = |byte: u8| self.make_token(TokenKind::Number, byte.to_string().as_bytes(), origin);
        let numbers: Vec<PpToken> = (0..=u8::MAX).map(number).collect();
        let comma = PpToken::punctuator(Punctuator::Comma, origin);
        self.push_tokens(parameters.suffix);
        self.pending.extend(bytes.iter().rev().flat_map(|&byte| [comma, numbers[usize::from(byte)]]).skip(1));
        self.push_tokens(parameters.prefix);
        self.carried_spacing |= PpToken::STARTS_LINE;
    }

    /// The value of `__has_embed`: 0 if the resource cannot be embedded, 1 if it can, and 2 if it is empty.
    pub(super) fn has_embed(&mut self, header: &HeaderName, parameters: &[PpToken]) -> u32 {
        let (Ok(parameters), Some(found)) = (self.embed_parameters(parameters), self.find(header, false)) else {
            return 0;
        };
        1 + u32::from(parameters.limit == Some(0) || self.resource(found.file).is_empty())
    }

    fn resource(&mut self, file: FileId) -> SourceBytes {
        self.record.headers.opaque.insert(file);
        self.record.sources.text(file).clone()
    }

    /// Fails with the name of a parameter that is unknown or malformed.
    fn embed_parameters<'t>(&mut self, mut tokens: &'t [PpToken]) -> Result<Parameters<'t>, PpToken> {
        let mut parameters = Parameters::default();
        while let Some((&name, rest)) = tokens.split_first() {
            let length = parenthesized_length(rest).ok_or(name)?;
            let operand = &rest[1..length - 1];
            match self.text(name).trim_matches('_') {
                "limit" => parameters.limit = Some(self.evaluate(operand).and_then(|n| n.try_into().ok()).ok_or(name)?),
                "prefix" => parameters.prefix = operand,
                "suffix" => parameters.suffix = operand,
                "if_empty" => parameters.if_empty = operand,
                _ => return Err(name),
            }
            tokens = &rest[length..];
        }
        Ok(parameters)
    }
}

//! Expands the axes of form tables: `axis`, `for`, `if` and `<…>`. It is pure text work that knows nothing of forms,
//! and every line it yields remembers where it was written.

use std::collections::HashMap;
use std::rc::Rc;

use crate::arithmetic::evaluate;
use crate::source::{Error, Line, Place, Result, words};

/// A line with every axis substituted, and the `needs` lines that govern it.
pub struct Expanded {
    pub place: Place,
    pub text: String,
    pub needs: Vec<String>,
}

struct Axis {
    columns: Vec<String>,
    /// The key, then one cell per column.
    rows: Vec<Vec<String>>,
}

enum Binding {
    Word(String),
    Row(Rc<Axis>, usize),
}

#[derive(Default)]
pub struct Expander {
    axes: HashMap<String, Rc<Axis>>,
    bindings: Vec<(String, Binding)>,
    needs: Vec<String>,
}

impl Expander {
    /// Records the file's `axis` declarations and returns its other lines.
    pub fn take_axes(&mut self, lines: Vec<Line>) -> Result<Vec<Line>> {
        let mut rest = Vec::new();
        let mut lines = lines.into_iter().peekable();
        while let Some(line) = lines.next() {
            let Some(header) = line.text.strip_prefix("axis ") else {
                rest.push(line);
                continue;
            };
            let mut columns = words(header);
            let name = columns.remove(0);
            let mut rows = Vec::new();
            while let Some(row) = lines.next_if(|row| row.indent > line.indent && !row.text.is_empty()) {
                let cells = words(&row.text);
                if cells.len() != columns.len() + 1 {
                    return Err(row.place.error(format!("expected a key and {} cells", columns.len())));
                }
                rows.push(cells);
            }
            if self.axes.insert(name.clone(), Rc::new(Axis { columns, rows })).is_some() {
                return Err(line.place.error(format!("axis `{name}` is declared twice")));
            }
        }
        Ok(rest)
    }

    pub fn expand_file(&mut self, lines: &[Line], out: &mut Vec<Expanded>) -> Result<()> {
        self.needs.clear();
        self.expand(lines, out)
    }

    fn expand(&mut self, mut lines: &[Line], out: &mut Vec<Expanded>) -> Result<()> {
        while let [line, rest @ ..] = lines {
            lines = rest;
            let keyword = line.text.split(' ').next().unwrap_or_default();
            match keyword {
                "" => {}
                "requires" => self.needs.push(line.text[keyword.len()..].to_owned()),
                "for" | "if" | "needs" if keyword != "needs" || line.indent == 0 => {
                    let length = rest.iter().take_while(|next| !next.text.is_empty() && next.indent >= line.indent);
                    let (scope, after) = rest.split_at(length.count());
                    lines = after;
                    if keyword == "needs" {
                        self.expand_needing(line, scope, out)?;
                    } else {
                        let controls: Vec<&String> = [&line.text].into_iter().chain(&line.suffixes).collect();
                        self.under(&controls, &line.place, &mut |expander| expander.expand(scope, out))?;
                    }
                }
                _ if line.suffixes.is_empty() => self.yield_line(line, out)?,
                _ => {
                    let controls: Vec<&String> = line.suffixes.iter().collect();
                    self.under(&controls, &line.place, &mut |expander| expander.yield_line(line, out))?;
                }
            }
        }
        Ok(())
    }

    fn expand_needing(&mut self, line: &Line, scope: &[Line], out: &mut Vec<Expanded>) -> Result<()> {
        let depth = self.needs.len();
        let controls: Vec<&String> = line.suffixes.iter().collect();
        self.under(&controls, &line.place, &mut |expander| {
            let features = expander.substitute(&line.text["needs".len()..]).map_err(|error| line.place.error(error))?;
            expander.needs.push(features);
            Ok(())
        })?;
        self.expand(scope, out)?;
        self.needs.truncate(depth);
        Ok(())
    }

    fn yield_line(&self, line: &Line, out: &mut Vec<Expanded>) -> Result<()> {
        let text = self.substitute(&line.text).map_err(|error| line.place.error(error))?;
        let needs = if line.indent == 0 { self.needs.clone() } else { Vec::new() };
        out.push(Expanded { place: line.place.clone(), text, needs });
        Ok(())
    }

    /// Runs `body` once for each combination that the `for` and `if` controls allow.
    fn under(
        &mut self,
        controls: &[&String],
        place: &Place,
        body: &mut dyn FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let [control, inner @ ..] = controls else { return body(self) };
        let fail = |message: String| -> Error { place.error(message) };
        let control = self.substitute(control).map_err(fail)?;
        if let Some(condition) = control.strip_prefix("if ") {
            return if holds(condition).map_err(fail)? { self.under(inner, place, body) } else { Ok(()) };
        }
        let depth = self.bindings.len();
        for bindings in self.choices(&control["for".len()..]).map_err(fail)? {
            self.bindings.extend(bindings);
            self.under(inner, place, body)?;
            self.bindings.truncate(depth);
        }
        Ok(())
    }

    fn choices(&self, text: &str) -> Result<Vec<Vec<(String, Binding)>>, String> {
        if let Some((names, list)) = text.split_once(" = ") {
            return inline_choices(&words(names), list);
        }
        let (name, source) = text.split_once(" in ").ok_or("expected `for A in axis` or `for a b = … | …`")?;
        let (axis_name, keys) = match source.split_once('(') {
            Some((axis, keys)) => (axis.trim(), Some(keys.trim().trim_end_matches(')'))),
            None => (source.trim(), None),
        };
        let axis = self.axes.get(axis_name).ok_or_else(|| format!("unknown axis `{axis_name}`"))?;
        let find = |key| axis.rows.iter().position(|row| row[0] == key).ok_or(format!("`{axis_name}` has no `{key}`"));
        let rows: Vec<usize> = match keys {
            Some(keys) => keys.split_whitespace().map(find).collect::<Result<_, _>>()?,
            None => (0..axis.rows.len()).collect(),
        };
        Ok(rows.into_iter().map(|row| vec![(name.trim().to_owned(), Binding::Row(axis.clone(), row))]).collect())
    }

    fn substitute(&self, text: &str) -> Result<String, String> {
        let bytes = text.as_bytes();
        let mut result = String::with_capacity(text.len());
        let (mut copied, mut at) = (0, 0);
        while at + 1 < bytes.len() {
            if bytes[at] == b'<' && !matches!(bytes[at + 1], b' ' | b'=') {
                let mut end = at;
                while bytes[end] != b'>' {
                    end += 1;
                    if end == bytes.len() {
                        return Err("`<` is not closed".into());
                    }
                }
                result.push_str(&text[copied..at]);
                let inner = &text[at + 1..end];
                match self.lookup(inner) {
                    Some(cell) => result.push_str(cell),
                    None => result.push_str(&self.compute(inner)?),
                }
                (copied, at) = (end + 1, end);
            }
            at += 1;
        }
        result.push_str(&text[copied..]);
        Ok(result)
    }

    fn lookup(&self, path: &str) -> Option<&str> {
        let mut index = self.bindings.len();
        while index > 0 {
            index -= 1;
            let (name, binding) = &self.bindings[index];
            let Some(rest) = path.strip_prefix(name.as_str()) else { continue };
            match binding {
                Binding::Word(word) if rest.is_empty() => return Some(word),
                Binding::Row(axis, row) if rest.is_empty() => return Some(&axis.rows[*row][0]),
                Binding::Row(axis, row) if rest.starts_with('.') => {
                    let column = axis.columns.iter().position(|column| *column == rest[1..])?;
                    return Some(&axis.rows[*row][column + 1]);
                }
                _ => {}
            }
        }
        None
    }

    fn compute(&self, text: &str) -> Result<String, String> {
        let (expression, format) = text.split_once(':').map_or((text, None), |(left, right)| (left, Some(right)));
        let value = evaluate(expression, &|name| {
            let cell = self.lookup(name).ok_or_else(|| format!("`{name}` is not an axis or column here"))?;
            crate::arithmetic::number(cell).ok_or_else(|| format!("`{name}` is `{cell}`, which is not a number"))
        })?;
        match format {
            None => Ok(value.to_string()),
            Some("x") => Ok(format!("{value:02X}")),
            Some(digits) => {
                let digits: usize = digits.parse().map_err(|_| format!("bad format in `<{text}>`"))?;
                Ok(format!("{:0digits$b}", value & ((1 << digits) - 1)))
            }
        }
    }
}

fn inline_choices(names: &[String], list: &str) -> Result<Vec<Vec<(String, Binding)>>, String> {
    let range =
        list.trim().split_once("..").and_then(|(low, high)| Some(low.parse::<i64>().ok()?..=high.parse().ok()?));
    let rows: Vec<Vec<String>> = match range {
        Some(range) => range.map(|value| vec![value.to_string()]).collect(),
        None => list.split(" | ").map(words).collect(),
    };
    let bind = |cells: Vec<String>| {
        if cells.len() != names.len() {
            return Err(format!("expected {} cells, found `{}`", names.len(), cells.join(" ")));
        }
        Ok(names.iter().cloned().zip(cells.into_iter().map(Binding::Word)).collect())
    };
    rows.into_iter().map(bind).collect()
}

fn holds(condition: &str) -> Result<bool, String> {
    let mut any = false;
    for alternative in condition.split(" or ") {
        let mut all = true;
        for comparison in alternative.split(" and ") {
            all &= compare(comparison)?;
        }
        any |= all;
    }
    Ok(any)
}

fn compare(comparison: &str) -> Result<bool, String> {
    let malformed = || format!("cannot read the condition `{comparison}`");
    let padded = format!(" {comparison} ");
    let operator = [" == ", " != ", " <= ", " >= ", " < ", " > "].into_iter().find(|sign| padded.contains(sign));
    let operator = operator.ok_or_else(malformed)?;
    let (left, right) = padded.split_once(operator).ok_or_else(malformed)?;
    let (left, right) = (left.trim().trim_matches('"'), right.trim().trim_matches('"'));
    let order = || left.parse::<i64>().ok().zip(right.parse::<i64>().ok()).ok_or_else(malformed);
    Ok(match operator.trim() {
        "==" => left == right,
        "!=" => left != right,
        "<=" => order().map(|(left, right)| left <= right)?,
        ">=" => order().map(|(left, right)| left >= right)?,
        "<" => order().map(|(left, right)| left < right)?,
        _ => order().map(|(left, right)| left > right)?,
    })
}

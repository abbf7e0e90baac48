//! The figures of a function and of its innermost loops, each with its change since the last save.

use console::{Alignment, measure_text_width, pad_str, truncate_str};
use vcc_backend::inspect::Figures;

use super::{Change, View};

impl View {
    pub(super) fn table(&self, change: &Change) -> Vec<String> {
        let whole = &change.new.figures;
        let mut headings = vec!["", "instructions"];
        headings.extend(whole.traffic.iter().flat_map(|_| ["spills", "reloads"]));
        let first_bank = headings.len();
        headings.extend(whole.pressure.iter().map(|pressure| pressure.bank.name()));

        let mut rows = vec![headings.iter().map(|heading| self.dim(heading)).collect()];
        rows.push(self.row("function".into(), whole, change.old.as_ref().map(|old| &old.figures)));
        for (found, old) in change.loops() {
            let label = found.source.as_ref().map_or("loop".into(), |source| format!("loop, line {}", source.number));
            rows.push(self.row(label, &found.figures, old.map(|old| &old.figures)));
        }

        let width = |column: usize| rows.iter().map(|row: &Vec<String>| measure_text_width(&row[column])).max();
        let widths: Vec<usize> = (0..headings.len()).filter_map(width).collect();
        let gap = if widths.iter().map(|width| width + 2).sum::<usize>() <= self.width { 2 } else { 1 };
        let line = |row: &Vec<String>| {
            let cell = |(cell, &width): (&String, _)| " ".repeat(gap) + &pad_str(cell, width, Alignment::Left, None);
            row.iter().zip(&widths).map(cell).collect::<String>()
        };
        let indent = " ".repeat(widths[..first_bank].iter().map(|width| width + gap).sum::<usize>() + gap);
        let title = (!whole.pressure.is_empty()).then(|| indent + &self.dim("peak live registers"));
        let mut lines: Vec<String> = rows.iter().map(line).collect();
        for (line, found) in lines[2..].iter_mut().zip(&change.new.loops) {
            let note = found.inlined_at.map(|number| self.dim(&format!("  inlined at {number}")));
            line.extend(note.filter(|note| measure_text_width(line) + measure_text_width(note) <= self.width));
        }
        let lines = title.into_iter().chain(lines);
        lines.map(|line| truncate_str(line.trim_end(), self.width, "").into()).collect()
    }

    fn row(&self, label: String, new: &Figures, old: Option<&Figures>) -> Vec<String> {
        let mut cells = vec![label, self.cell(new.instructions, None, old.map(|old| old.instructions))];
        if let Some(traffic) = new.traffic {
            let old = old.and_then(|old| old.traffic);
            cells.push(self.cell(traffic.spills, None, old.map(|old| old.spills)));
            cells.push(self.cell(traffic.reloads, None, old.map(|old| old.reloads)));
        }
        let pressure = new.pressure.iter();
        cells.extend(pressure.map(|it| self.cell(it.peak, it.available, old.map(|old| old.peak(it.bank)))));
        cells
    }

    fn cell(&self, value: u32, limit: Option<u32>, old: Option<u32>) -> String {
        let style = self.style.clone();
        let figure = match limit {
            Some(limit) if value > limit => {
                style.clone().yellow().bold().apply_to(format!("{value}/{limit}")).to_string()
            }
            Some(limit) => format!("{value}{}", self.dim(&format!("/{limit}"))),
            None => value.to_string(),
        };
        match old.map_or(0, |old| i64::from(value) - i64::from(old)) {
            0 => figure,
            change => {
                let style = if change > 0 { style.red() } else { style.green() };
                format!("{figure} {}", style.apply_to(format!("({change:+})")))
            }
        }
    }
}

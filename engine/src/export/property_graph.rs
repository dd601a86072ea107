//! Writes nodes and edges as GraphML, as DOT, and as the two tables of Neo4j's importer.

use std::io::{self, Write};

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::ExportFormat;
use super::rdf::xml_text;
use super::tables::{DATE_PROPERTIES, EDGE_PROPERTIES, Tables};

pub(super) fn write(tables: &Tables, format: ExportFormat, out: &mut dyn Write) -> io::Result<()> {
    match format {
        ExportFormat::GraphMl => graphml(tables, out),
        ExportFormat::NodesCsv => nodes_csv(tables, out),
        ExportFormat::EdgesCsv => edges_csv(tables, out),
        _ => dot(tables, out),
    }
}

fn graphml(tables: &Tables, out: &mut dyn Write) -> io::Result<()> {
    let mut xml = Writer::new_with_indent(out, b' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let root =
        xml.create_element("graphml").with_attribute(("xmlns", "http://graphml.graphdrawing.org/xmlns"));
    root.write_inner_content(|xml| {
        let of_nodes = ["label", "name", "type", "aliases", "values"].into_iter().chain(DATE_PROPERTIES);
        let of_edges = [("label", ""), ("type", "")].into_iter().chain(EDGE_PROPERTIES);
        let keys =
            of_nodes.map(|name| ("node", name, "")).chain(of_edges.map(|(name, kind)| ("edge", name, kind)));
        for (owner, name, kind) in keys {
            let kind = match kind {
                "float" => "double",
                "boolean" => kind,
                _ => "string",
            };
            let id = format!("{owner}_{name}");
            let attributes = [("id", &*id), ("for", owner), ("attr.name", name), ("attr.type", kind)];
            xml.create_element("key").with_attributes(attributes).write_empty()?;
        }
        let graph = xml.create_element("graph").with_attribute(("edgedefault", "directed"));
        graph.write_inner_content(|xml| graphml_elements(tables, xml)).map(drop)
    })?;
    writeln!(xml.get_mut())
}

fn graphml_elements(tables: &Tables, xml: &mut Writer<&mut dyn Write>) -> io::Result<()> {
    for node in &tables.nodes {
        let (aliases, values) = (node.aliases.join(";"), node.values());
        let data = [
            ("label", &node.name),
            ("name", &node.name),
            ("type", &node.kinds[0]),
            ("aliases", &aliases),
            ("values", &values),
        ];
        let dates = node.dates.iter().map(|(name, date)| (name.as_str(), date));
        element(xml, "node", &[("id", &node.id)], data.into_iter().chain(dates))?;
    }
    for edge in &tables.edges {
        let properties = EDGE_PROPERTIES.map(|(name, _)| name).into_iter().zip(&edge.properties);
        let data = [("label", &edge.predicate), ("type", &edge.predicate)].into_iter().chain(properties);
        element(xml, "edge", &[("source", &edge.from), ("target", &edge.to)], data)?;
    }
    Ok(())
}

fn dot(tables: &Tables, out: &mut dyn Write) -> io::Result<()> {
    // In a label, Graphviz gives a meaning to backslashes and to HTML entities.
    let quoted = |text: &str| {
        text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace(char::is_control, " ")
    };
    writeln!(out, "digraph memlace {{\n  rankdir=LR;\n  node [shape=box, style=rounded];")?;
    for node in &tables.nodes {
        writeln!(
            out,
            "  {} [label=\"{}\", type=\"{}\"];",
            node.id,
            quoted(&node.name),
            quoted(&node.kinds[0])
        )?;
    }
    for edge in &tables.edges {
        let notes = edge.past.as_deref().into_iter().chain(edge.is_disputed().then_some("disputed"));
        let label = notes.fold(quoted(&edge.predicate), |label, note| format!("{label}\\n{note}"));
        let style = if edge.past.is_some() { ", style=dashed" } else { "" };
        let [.., sentences, dates, sources, _, _] = &edge.properties;
        let tooltip = quoted(format!("{sentences} {dates} {sources}").trim());
        writeln!(out, "  {} -> {} [label=\"{label}\"{style}, tooltip=\"{tooltip}\"];", edge.from, edge.to)?;
    }
    writeln!(out, "}}")
}

/// Neo4j's importer refuses a field of several lines.
fn one_line_cell(text: &str) -> String {
    cell(text).replace(['\n', '\r'], " ")
}

fn nodes_csv(tables: &Tables, out: &mut dyn Write) -> io::Result<()> {
    let mut csv = csv::Writer::from_writer(out);
    csv.write_record(
        ["id:ID", "name", "aliases:string[]", ":LABEL"].into_iter().chain(DATE_PROPERTIES).chain(["values"]),
    )?;
    for node in &tables.nodes {
        let dates = DATE_PROPERTIES.map(|name| node.dates.get(name).cloned().unwrap_or_default());
        let cells = [node.id.clone(), node.name.clone(), node.aliases.join(";"), node.kinds.join(";")];
        csv.write_record(cells.iter().chain(&dates).chain([&node.values()]).map(|text| one_line_cell(text)))?;
    }
    csv.flush()
}

fn edges_csv(tables: &Tables, out: &mut dyn Write) -> io::Result<()> {
    let mut csv = csv::Writer::from_writer(out);
    let properties = EDGE_PROPERTIES.map(|(name, kind)| format!("{name}:{kind}"));
    csv.write_record(
        [":START_ID", ":END_ID", ":TYPE"].into_iter().chain(properties.iter().map(String::as_str)),
    )?;
    for edge in &tables.edges {
        let cells = [&edge.from, &edge.to, &edge.predicate].into_iter().chain(&edge.properties);
        csv.write_record(cells.map(|text| one_line_cell(text)))?;
    }
    csv.flush()
}

fn element<'a>(
    xml: &mut Writer<&mut dyn Write>,
    name: &str,
    attributes: &[(&str, &str)],
    data: impl IntoIterator<Item = (&'a str, &'a String)>,
) -> io::Result<()> {
    let element =
        xml.create_element(name).with_attributes(attributes.iter().copied()).write_inner_content(|xml| {
            for (key, value) in data.into_iter().filter(|(_, value)| !value.is_empty()) {
                let key = format!("{name}_{key}");
                xml.create_element("data")
                    .with_attribute(("key", &*key))
                    .write_text_content(BytesText::new(&xml_text(value)))?;
            }
            Ok(())
        });
    element.map(drop)
}

/// A spreadsheet would run a cell that starts like a formula; an apostrophe makes it text.
pub fn cell(text: &str) -> String {
    let is_formula = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{text}") } else { text.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_cell_that_starts_like_a_formula_is_escaped() {
        assert_eq!(["=1+1", " @sum", "\tx", "a=b"].map(cell), ["'=1+1", "' @sum", "'\tx", "a=b"]);
    }
}

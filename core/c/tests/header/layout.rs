//! How comments and long declarations are set out in the header.

const WIDTH: usize = 100;

/// Puts as many words on each line as fit. Lines after the first start with `indent`.
fn fill<'a>(start: &str, indent: &str, words: impl IntoIterator<Item = &'a str>) -> String {
    let mut lines = vec![start.to_owned()];
    for (index, word) in words.into_iter().enumerate() {
        let line = lines.last_mut().unwrap();
        match index {
            0 => *line += word,
            _ if line.len() + word.len() < WIDTH => *line += &format!(" {word}"),
            _ => lines.push(format!("{indent}{word}")),
        }
    }
    lines.join("\n") + "\n"
}

pub(crate) fn comment(text: &str) -> String {
    fill("// ", "// ", text.split_whitespace())
}

pub(crate) fn heading(title: &str) -> String {
    format!("\n{:-<WIDTH$}\n", format!("// ---- {title} "))
}

/// `start(parameters);`, with later lines under the first parameter.
pub(crate) fn call(start: &str, parameters: &[String]) -> String {
    let list = if parameters.is_empty() { "void".to_owned() } else { parameters.join(",\n") };
    let indent = " ".repeat(start.len() + 1);
    fill(&format!("{start}("), &indent, format!("{list});").lines())
}

/// Members between braces, with their comments in a column.
pub(crate) fn members(rows: &[(String, String)]) -> String {
    let width = rows.iter().map(|(code, _)| code.len()).max().unwrap_or(0);
    let row = |(code, text): &(String, String)| match text.as_str() {
        "" => format!("    {code}\n"),
        _ => {
            let [start, indent] = [code.as_str(), ""].map(|it| format!("    {it:width$} // "));
            fill(&start, &indent, text.split_whitespace())
        }
    };
    format!("{{\n{}}}", rows.iter().map(row).collect::<String>())
}

// A list saved as CSV or LaTeX, in the form that export.py gives the report's other tables.

/** A text that a spreadsheet would run as a formula gets an apostrophe. */
function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  const formula = /^'*([\t\r]|\s*[-=+@])/.test(value) && !Number.isFinite(Number(value));
  return `"${formula ? "'" : ""}${value.replaceAll('"', '""')}"`;
}

function latexCell(value) {
  const text = typeof value === "number" ? `${Number(value.toFixed(3))}`.replace("-", "−") : (value ?? "–");
  return [...text].map((letter) => explorer.latex[letter] ?? letter).join("");
}

const asCsv = (rows) => rows.map((row) => `${row.map(csvCell).join(",")}\r\n`).join("");

function asLatex(rows) {
  const [head, ...body] = rows.map((row) => `${row.map(latexCell).join(" & ")} \\\\`);
  const columns = rows[0].map((_, n) => (rows.some((row) => typeof row[n] === "number") ? "r" : "l"));
  const lines = [`\\begin{tabular}{${columns.join("")}}`, "\\hline", head, "\\hline", ...body];
  return [...lines, "\\hline", "\\end{tabular}", ""].join("\n");
}

/** `records` gives an object for each row of the whole list, whose keys are the columns. */
function saveLinks(title, name, records) {
  const formats = [["CSV", "csv", asCsv], ["LaTeX", "tex", asLatex]];
  const [csv, latex] = formats.map(([format, ending, written]) => {
    const save = () => {
      const all = records();
      const href = URL.createObjectURL(new Blob([written([Object.keys(all[0]), ...all.map(Object.values)])]));
      element("a", { href, download: `${name}.${ending}` }).click();
      URL.revokeObjectURL(href);
    };
    return Object.assign(link(format, save), { ariaLabel: `Save as ${format}: ${title}` });
  });
  return quiet("Save as ", csv, " or ", latex);
}

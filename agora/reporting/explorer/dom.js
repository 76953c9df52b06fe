// Elements and numbers. Text only ever becomes text nodes, so none of it can be markup.

const part = (name) => document.getElementById(`explorer-${name}`);

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter((child) => child !== null && child !== false));
  return made;
}

const quiet = (...children) => element("span", { className: "quiet" }, ...children);
const link = (text, onclick) => element("button", { className: "link", onclick }, text);

function offer(select, options, wanted) {
  select.replaceChildren(...options.map(([value, text]) => new Option(text, value)));
  if (options.some(([value]) => value === wanted)) select.value = wanted;
}

const whole = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

function signed(value, digits = 3) {
  const size = Math.abs(value).toFixed(digits);
  return Number(size) ? (value < 0 ? "−" : "+") + size : size;
}

/**
 * Fills a table a few rows at a time. `cells` turns an item into its row's contents, and `record`
 * into the plain values that are saved.
 */
function paged(table, items, cells, record, first) {
  const titles = [...table.tHead.rows[0].cells];
  const more = link("", () => extend(25).querySelector("button")?.focus());
  const body = table.tBodies[0];
  function extend(count) {
    const rows = items.slice(body.rows.length, body.rows.length + count).map((item) => {
      const row = cells(item).map((cell, n) => {
        const { className, hidden } = titles[n];
        return element("td", { className, hidden }, cell);
      });
      return element("tr", {}, row);
    });
    body.append(...rows);
    more.textContent = `Show more (${whole(items.length - body.rows.length)} left)`;
    more.hidden = body.rows.length === items.length;
    return rows[0];
  }
  body.replaceChildren();
  table.parentElement.nextElementSibling.replaceChildren(more);
  if (items.length) {
    const name = table.id.replace("explorer-", "");
    more.after(saveLinks(table.parentElement.ariaLabel, name, () => items.map(record)));
  }
  table.hidden = !items.length;
  extend(first);
}

// The tables: an agent's moves and posts, and the rankings. `go` leads to an agent or a moment.

/** An agent's id, or what stands in for an author who is no agent. */
function authorName(run, author) {
  if (author === null) return "A numeric post";
  if (author >= 0) return run.ids[author];
  return run.postsBy.get(author)?.[0].reach ? "From outside" : `Outside voice ${-author}`;
}

const postRecord = (run, { step, author, stance, text }) => ({ step, author: authorName(run, author), stance, text });

/** With the role that it had in `step`, or else any that it ever has. */
function authorLink(run, author, go, step = null) {
  if (author === null || author < 0) return [authorName(run, author)];
  const [id, role] = [run.ids[author], step === null ? run.roles[author] : run.roleAt(author, step)];
  const mark = role === ORDINARY ? null : ` ${shapeOf(role)[1]} ${role}`;
  return [link(`Agent ${id}`, () => go.agent(id)), mark];
}

function stepLink(go, post, step, from = step) {
  const text = from < step ? `${from}–${step}` : `${step}`;
  return Object.assign(link(text, () => go.moment(step, post)), { ariaLabel: `Go to step ${text}` });
}

const said = (text) => element("div", { className: "said", dir: "auto" }, text);

function words({ text, original }) {
  if (text === null) return [];
  return [said(text), original !== null && element("div", {}, quiet("Before rewriting:"), said(original))];
}

/** A numeric agent need not post its opinion, so one that stands for a stance is called so. */
function stanceOf({ stance, step, heldAt }) {
  if (heldAt === undefined) return stance !== null && `stance ${signed(stance)}`;
  return `opinion ${signed(stance)}${heldAt < step - 1 ? ` at step ${heldAt}` : ""}`;
}

function postCard(run, post, go, ...remarks) {
  const wordless = run.asked.size && post.text === null && post.author !== null;
  const event = post.reach && `event, sent to ${post.reach === "chosen" ? "chosen readers" : post.reach}`;
  const facts = [stanceOf(post), event, wordless && "numeric", ...remarks].filter(Boolean);
  const about = quiet(facts.map((fact) => ` · ${fact}`).join(""));
  const heading = element("div", {}, authorLink(run, post.author, go, post.step), about);
  return element("div", { className: "post" }, heading, words(post));
}

/** A move's posts with their shares in it, the largest first. */
const credited = (move) => shares(move).map((share, n) => [share, move.posts[n]]).sort((a, b) => b[0] - a[0]);

function whyUncredited(move) {
  if (move.rounded) return "Only rounding: the model gave back the number that it was shown.";
  return isAway(move) && "It moved away from what it read, so no post gets the credit.";
}

function readings(run, move, go) {
  if (move.recast) return [quiet(`It became a ${move.recast.role} in step ${move.recast.step}.`)];
  if (!move.posts.length) return [quiet(move.from ? "not recorded" : "nothing")];
  const cards = credited(move);
  const several = cards.length > 1 && cards[0][0] > 0;
  const card = ([share, post]) => {
    const when = post.step !== null && (post.step !== move.step || move.from < move.step);
    const credit = several && `${Math.round(100 * share)}% of the move`;
    return postCard(run, post, go, when && `step ${post.step}`, credit);
  };
  if (cards.length <= 3) return cards.map(card);
  const rest = element("details", {}, element("summary", {}, `${cards.length - 2} more posts`));
  rest.addEventListener("toggle", () => rest.append(...cards.slice(2).map(card)), { once: true });
  return [...cards.slice(0, 2).map(card), rest];
}

/** A reply in JSON is shown field by field. */
function replyOf({ reply, unreadable }) {
  const note = unreadable ? element("strong", {}, "No reply could be read.") : null;
  let fields = [];
  try {
    if (reply?.trimStart().startsWith("{")) fields = Object.entries(JSON.parse(reply));
  } catch {
    // Then it is shown as it came.
  }
  const plain = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  const parts = fields.map(([key, value]) => element("div", {}, quiet(`${key}: `), plain(value)));
  return [note, ...(parts.length ? parts : [element("div", { dir: "auto" }, reply ?? "")])];
}

function aboutMoves(run, agent, updates, moves) {
  if (run.asked.has(agent) && run.cut) return `The page holds ${whole(updates)} of its updates.`;
  if (run.asked.has(agent)) {
    const scale = "Opinions run from −1 to +1, whatever scale the replies use.";
    return `A model made ${counted(updates, "update")}, and ${whole(moves)} moved it. ${scale}`;
  }
  if (agent >= run.followed) return "It is not among the dots, so its opinions are not in the page.";
  if (!moves) return "Its opinion did not change between stored steps.";
  return (
    "It follows a numeric rule, which leaves no record of what it read. These are its changes " +
    "between stored steps."
  );
}

function listMoves(run, agent, go) {
  const all = movesOf(run, agent);
  const size = (move) => (move.rounded ? 0 : Math.abs(move.opinion - move.prior));
  const [order, asked] = [part("order").value, run.asked.has(agent)];
  const moves = order === "all" && asked ? all : all.filter(size);
  if (order === "size") moves.sort((a, b) => size(b) - size(a));
  part("reply").hidden = !asked;
  part("read").textContent = asked ? "what it read" : "what its sources posted";
  part("moves-note").textContent = aboutMoves(run, agent, all.length, all.filter(size).length);
  part("order").parentElement.hidden = !(asked ? all : moves).length;
  const cells = (move) => [
    stepLink(go, move.recast ? undefined : credited(move)[0]?.[1], move.step, move.from),
    signed(move.prior),
    signed(move.opinion),
    element("strong", {}, signed(move.opinion - move.prior)),
    [...readings(run, move, go), whyUncredited(move) && quiet(whyUncredited(move))],
    replyOf(move),
  ];
  const record = ({ from, step, prior, opinion, posts, reply }) => ({
    agent: run.ids[agent],
    first_step: from ?? step,
    step,
    prior,
    opinion,
    authors: posts.map(({ author }) => authorName(run, author)).join("; "),
    reply,
  });
  paged(part("moves"), moves, cells, record, 5);
}

function listOwnPosts(run, agent, go) {
  const posts = run.postsBy.get(agent) ?? [];
  part("own").hidden = !posts.length;
  part("own").firstElementChild.textContent = `Its own posts (${whole(posts.length)})`;
  const unsent = (post) => post.void && quiet("Never sent: the model gave no usable text.");
  const cells = (post) => [stepLink(go, post, post.step), signed(post.stance), [...words(post), unsent(post)]];
  paged(part("own-posts"), posts, cells, (post) => postRecord(run, post), 10);
}

/** `other` is the run beside this one, if there is any. */
function listMovers(run, other, go) {
  // Of a summarised network, the page is sure to hold only the first hundred.
  const ranked = (run.movers ??= movers(run)).slice(0, run.drawn ? undefined : 100);
  part("beside").hidden = !other;
  const beside = (agent) => {
    const there = other?.followedAgent(run.ids[agent]) ?? null;
    return there === null ? null : startAndEnd(other, there).change;
  };
  const cells = ({ agent, start, end, change }) => [
    [...authorLink(run, agent, go), ...groupsOf(run, agent).map((group) => quiet(` · ${group}`))],
    signed(start),
    signed(end),
    element("strong", {}, signed(change)),
    beside(agent) === null ? "–" : signed(beside(agent)),
  ];
  const record = ({ agent, ...opinions }) => ({ agent: run.ids[agent], ...opinions, change_beside: beside(agent) });
  paged(part("movers"), ranked, cells, record, 10);
  part("movers-note").textContent = `Ordinary users, from step 0 to step ${whole(run.readOut)}.`;
}

function groupsOf(run, agent) {
  const held = [...run.groups].filter(([, groups]) => groups[agent] !== null);
  return held.map(([name, groups]) => `${name} ${groups[agent]}`);
}

/** The post that the reader has gone to. */
function showMoment(run, moment, go) {
  part("moment").hidden = !moment;
  if (!moment) return;
  const { post, readers } = moment;
  const recorded = readers.every((agent) => run.asked.has(agent));
  let reach = `${recorded ? "read by" : "sent to"} ${counted(readers.length, "agent")}`;
  if (!run.drawn || run.cut) reach += " of those in the page";
  if (post.void) reach = "never sent";
  else if (!readers.length && !run.asked.size) reach = false;
  const card = postCard(run, post, go, `step ${post.step}`, reach);
  part("moment").replaceChildren(card, link("Close", go.leave));
}

function listTimeline(run, go) {
  const links = run.moments.map(([step, label]) => {
    const post = run.events.find((one) => one.step === step);
    return link(`step ${whole(step)}: ${label}`, () => go.moment(step, post));
  });
  part("moments").replaceChildren(...links);
}

function listRankings(run, go) {
  const { posts, authors, away } = (run.rankings ??= rankings(run));
  const totals = ({ readers, swayed, moved, net }) => [whole(readers), whole(swayed), moved.toFixed(2), signed(net, 2)];
  const post = (one) => [stepLink(go, one.key, one.key.step), postCard(run, one.key, go), ...totals(one)];
  const author = (one) => [authorLink(run, one.key, go), ...totals(one)];
  const saved = ({ readers, swayed, moved, net }) => ({ readers, swayed, moved, net });
  paged(part("posts"), posts, post, (one) => ({ ...postRecord(run, one.key), ...saved(one) }), 5);
  paged(part("authors"), authors, author, (one) => ({ author: authorName(run, one.key), ...saved(one) }), 5);

  const numeric = run.roles.some(
    (role, agent) =>
      role === ORDINARY && !run.asked.has(agent) && agent < run.followed &&
      run.opinions.some((row) => row[agent] !== run.opinions[0][agent]),
  );
  const notes = [
    posts.length &&
      "Over the whole run, and of ordinary users only. “Swayed” counts the readers who then moved " +
        "toward the post, “moved” adds up the sizes of those moves, and “net” keeps their signs. " +
        "A move after several posts is shared among those that lay in its direction.",
    away >= 0.005 &&
      `${Math.round(100 * away)}% of all movement went away from what was read, and is credited to no post.`,
    numeric && run.allPost !== null &&
      "For numeric agents this is an estimate: they count as readers of all that their sources " +
        "posted, whatever a filter hid or a feed added.",
    numeric && run.allPost !== null && run.weighted &&
      "It also ignores the ties’ weights, by which a post may count for less or go unread.",
    numeric && run.events.some(({ reach }) => reach === "chosen") &&
      "Nor is it known which of them read an event that was sent to chosen readers.",
    numeric && run.allPost && run.steps.length <= run.steps.at(-1) &&
      "The round after each stored step gets the credit for all rounds up to the next.",
    numeric && run.allPost !== null && !run.drawn && "Only the numeric agents shown above count.",
    numeric && run.allPost === null &&
      "Numeric agents’ moves are credited to no post here: this run is too large for that, or its " +
        "tables do not say who read what.",
    !posts.length && !numeric && "No post moved an ordinary user in this run.",
  ];
  part("ranking-note").textContent = notes.filter(Boolean).join(" ");
}

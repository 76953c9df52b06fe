// What moved each agent, and which posts and authors get the credit.

/**
 * A move is shared among the posts that lay in its direction, by how far they lay. None has a share
 * in a move away from them all, in mere rounding, or in a change that came with a new role.
 */
function shares({ prior, opinion, posts, rounded, recast }) {
  const way = rounded || recast ? 0 : Math.sign(opinion - prior);
  const pulls = posts.map(({ stance }) => (stance === null ? 0 : Math.max(0, way * (stance - prior))));
  const total = pulls.reduce((sum, pull) => sum + pull, 0);
  return pulls.map((pull) => total && pull / total);
}

/** An agent's updates if a model makes them, and otherwise each stretch between stored steps. */
function movesOf(run, agent) {
  if (run.asked.has(agent)) {
    return run.updates[agent].map((one) => ({ ...one, posts: one.read.map((n) => run.post(n)) }));
  }
  if (agent >= run.followed) return [];
  const [moves, sent] = [[], postsSentTo(run, agent)];
  for (let frame = 1; frame < run.steps.length; frame++) {
    const [prior, opinion] = [run.opinions[frame - 1][agent], run.opinions[frame][agent]];
    const [from, step] = [run.steps[frame - 1] + 1, run.steps[frame]];
    const recast = run.rolesOf(agent).find((one) => from <= one.step && one.step <= step && one.role !== ORDINARY);
    const posts = sent[frame].filter((post) => !post.void);
    if (posts.length || opinion !== prior) moves.push({ from, step, prior, opinion, posts, recast, reply: null });
  }
  return moves;
}

/** What was sent to a numeric agent, under the first frame that shows its effect. */
function postsSentTo(run, agent) {
  const sent = run.steps.map(() => []);
  if (run.allPost === null) return sent;
  const deliver = (post) => sent[run.frameAt(post.step - 1) + 1]?.push(post);
  if (run.allPost) {
    for (let frame = 1; frame < run.steps.length; frame++) {
      const step = run.steps[frame - 1] + 1;
      sent[frame] = run.ties[frame - 1].sources(agent).map((author) => run.postInRound(author, step));
    }
  } else {
    for (const author of new Set([...new Set(run.ties)].flatMap((ties) => ties.sources(agent)))) {
      for (const post of run.postsBy.get(author) ?? []) {
        if (!post.reach && isSentTo(run, post, agent)) deliver(post);
      }
    }
  }
  for (const post of run.events) if (isSentTo(run, post, agent)) deliver(post);
  return sent;
}

function isSentTo(run, { reach = "followers", author, step }, agent) {
  if (reach === "everyone") return author !== agent;
  return reach === "followers" && author >= 0 && run.ties[run.frameAt(step - 1)].has(author, agent);
}

/** Those who are on record as having read a post, and the numeric agents to whom it was sent. */
function readersOf(run, post) {
  const knowable = !post.void && post.author !== null && (run.allPost !== null || post.reach);
  return [...run.ids.keys()].filter((agent) =>
    run.asked.has(agent)
      ? run.updates[agent].some(({ read }) => read.includes(post.number))
      : knowable && agent < run.followed && run.updaters[agent] !== null && isSentTo(run, post, agent),
  );
}

/** Posts and authors by how far they moved ordinary users, furthest first. */
function rankings(run) {
  const [posts, authors] = [new Map(), new Map()];
  // Each post from outside has an author of its own, and events count as one.
  const outside = run.events.find(({ author }) => author < 0)?.author;
  const all = { moved: 0, away: 0 };
  function credit(totals, key, agent, move) {
    if (!totals.has(key)) totals.set(key, { key, moved: 0, net: 0, readers: 0, swayed: 0 });
    const total = totals.get(key);
    total.moved += Math.abs(move);
    total.net += move;
    total.readers += total.lastReader !== agent;
    total.lastReader = agent;
    if (!move) return;
    total.swayed += total.lastMoved !== agent;
    total.lastMoved = agent;
  }
  run.roles.forEach((role, agent) => {
    for (const move of role === ORDINARY ? movesOf(run, agent) : []) {
      const [parts, size] = [shares(move), move.opinion - move.prior];
      parts.forEach((share, n) => {
        const post = move.posts[n];
        if (post.author === null) return;
        credit(posts, post, agent, share * size);
        credit(authors, post.reach && post.author < 0 ? outside : post.author, agent, share * size);
      });
      if (move.rounded) continue;
      all.moved += Math.abs(size);
      if (isAway(move)) all.away += Math.abs(size);
    }
  });
  const ranked = (totals) => [...totals.values()].filter(({ moved }) => moved).sort((a, b) => b.moved - a.moved);
  return { posts: ranked(posts), authors: ranked(authors), away: all.away / all.moved };
}

function isAway(move) {
  const known = move.posts.length > 0 && move.posts.every(({ stance }) => stance !== null);
  return known && move.opinion !== move.prior && !move.rounded && !move.recast && !shares(move).some(Boolean);
}

/** Ordinary users, by how far their opinion at the read-out is from that at the start. */
function movers(run) {
  const found = run.ordinary.map((agent) => ({ agent, ...startAndEnd(run, agent) }));
  return found.sort((a, b) => Math.abs(b.change) - Math.abs(a.change));
}

/** These two opinions are in the page unrounded. */
function startAndEnd(run, agent) {
  const [start, end] = run.startAndEnd.map((opinions) => opinions[agent]);
  return { start, end, change: end - start };
}

/** Every step at which an agent's opinion is known, and that opinion. */
function curveOf(run, agent) {
  const known = new Map(run.updates[agent].map(({ step, opinion }) => [step, opinion]));
  if (run.updates[agent].length && !run.cut) known.set(0, run.updates[agent][0].prior);
  if (agent < run.followed) run.steps.forEach((step, n) => known.set(step, run.opinions[n][agent]));
  const x = [...known.keys()].sort((a, b) => a - b);
  return { x, y: x.map((step) => known.get(step)) };
}

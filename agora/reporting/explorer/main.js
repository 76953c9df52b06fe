// The controls, and what each of them redraws.

const KEPT_RUNS = 6;
const FRAME_MS = 120;
const MENUS = ["variant", "seed", "colour", "metric", "order"];

class Explorer {
  loaded = new Map();
  /** The run that is shown, and perhaps the one beside it. */
  runs = [];
  go = {
    agent: (id) => {
      this.pick(id);
      part("heading").focus();
    },
    moment: (step, post) => {
      this.play(false);
      this.seek(Math.min(lastUpTo(this.steps, step - 1) + 1, this.steps.length - 1), post);
      part("app").scrollIntoView();
      (this.moment ? part("moment") : part("network-0")).focus({ preventScroll: true });
    },
    leave: () => {
      this.seek(this.position);
      part("network-0").focus();
    },
  };

  async start() {
    document.head.append(element("script", { text: await unpacked("library") }));
    Bokeh.logger.set_level("warn");
    Object.assign(this, JSON.parse(await unpacked("index")));
    part("app").hidden = false;
    const pick = (id) => this.pick(id);
    [this.timeline, this.curve, this.histogram, ...this.networks] = await Promise.all([
      Curves.in(part("timeline"), { stairs: false }),
      Curves.in(part("curve"), { stairs: true }),
      Histogram.in(part("histogram")),
      NetworkView.in(part("network-0"), pick),
      NetworkView.in(part("network-1"), pick),
    ]);
    offer(part("variant"), this.variants.map(({ id, label }) => [id, label]), this.first);
    part("colour").append(...this.groupings.map(({ name }) => new Option(name, `by ${name}`)));

    for (const name of ["variant", "seed"]) part(name).onchange = () => this.open().catch(fail);
    part("other").onchange = () => {
      this.beside = part("other").value;
      this.open().catch(fail);
    };
    part("step").oninput = () => this.seek(part("step").valueAsNumber);
    part("play").onclick = () => this.play(!this.playing);
    part("colour").onchange = () => this.recolour();
    part("metric").onchange = () => this.showMetric();
    part("order").onchange = () => this.showAgent(this.id);
    // Not while it is typed, since 57 is on the way to 579.
    part("agent").onchange = ({ target }) => this.pick(target.value.trim() || this.id);
    // A page that has only been opened keeps its address, and so opens at the top again.
    for (const event of ["input", "change", "click", "keydown"]) {
      part("app").addEventListener(event, () => (this.used = true), { capture: true });
    }
    addEventListener("hashchange", () => addressedView() && this.follow().catch(fail));
    await (addressedView() ? this.follow() : this.open());
  }

  /** What the address holds of the view. */
  get view() {
    const menus = Object.fromEntries(MENUS.map((name) => [name, part(name).value]));
    const { step, id: agent, moment } = this;
    return { ...menus, beside: part("other").value, step, agent, post: moment?.post.number };
  }

  /** Shows the view in the address, as far as this page holds it. */
  async follow() {
    const view = addressedView();
    const choose = (name) => {
      if ([...part(name).options].some(({ value }) => value === view[name])) part(name).value = view[name];
    };
    this.play(false);
    this.beside = view.beside;
    choose("variant");
    this.chosen();
    MENUS.forEach(choose);
    await this.open(() => {
      choose("metric");
      const [run, number] = [this.runs[0], Number(view.post)];
      const held = run.posts.has(number) || (run.allPost && run.isInRound(number));
      const step = Number(view.step) >= 0 ? Number(view.step) : this.step;
      this.seek(lastUpTo(this.steps, step), held ? run.post(number) : undefined);
      if (view.agent !== undefined) this.pick(view.agent);
    });
    const lacking = ["variant", "seed"].some((name) => view[name] && view[name] !== part(name).value);
    if (lacking) part("notes").prepend(element("p", {}, "This page lacks the run that the address names."));
    part("app").scrollIntoView();
  }

  /** The last few runs stay unpacked. */
  load(entry) {
    const run = this.loaded.get(entry) ?? Run.load(entry);
    this.loaded.delete(entry);
    this.loaded.set(entry, run);
    if (this.loaded.size > KEPT_RUNS) this.loaded.delete(this.loaded.keys().next().value);
    return run;
  }

  /** Fits the other menus to the condition, and returns the variants that they name. */
  chosen() {
    const variant = this.variants.find(({ id }) => id === part("variant").value);
    offer(part("seed"), variant.runs.map(({ seed }) => [seed, seed]), part("seed").value);
    const entry = ({ runs }) => runs.find(({ seed }) => seed === part("seed").value);
    const others = this.variants.filter((one) => one !== variant && entry(one));
    // A study without a baseline opens with the far end of its grid, on the same network.
    const alike = others.findLast((one) => entry(one).network === entry(variant).network);
    const options = [["", "nothing"], ...others.map(({ id, label }) => [id, label])];
    const wanted = [this.beside, variant.baseline, part("other").value || null, alike?.id];
    offer(part("other"), options, wanted.find((id) => options.some(([value]) => value === id)));
    const both = [variant, ...others.filter(({ id }) => id === part("other").value)];
    return both.map((one) => ({ id: one.id, label: one.label, entry: entry(one) }));
  }

  /** `adjust` may change the view before it is first drawn. */
  async open(adjust = () => {}) {
    const request = (this.request = this.chosen());
    part("app").ariaBusy = "true";
    const runs = await Promise.all(request.map(({ entry }) => this.load(entry)));
    if (request !== this.request) return;
    const [run] = runs;
    const atTheEnd = !this.runs.length || (this.step === this.runs[0].readOut && !this.moment);
    const post = run === this.runs[0] ? this.moment?.post : undefined;
    Object.assign(this, { runs, shown: request, labels: request.map(({ label }) => label) });
    this.steps = [...new Set(runs.flatMap(({ steps }) => steps))].sort((a, b) => a - b);
    this.seek(lastUpTo(this.steps, atTheEnd ? run.readOut : this.step), post);
    part("step").max = this.steps.length - 1;
    part("app").classList.toggle("single", runs.length === 1);
    for (const key of part("app").querySelectorAll("[data-run]")) {
      key.textContent = this.labels[key.dataset.run] ?? "";
    }
    const { names } = run.metrics;
    offer(part("metric"), names.map((name) => [name, name]), part("metric").value);
    part("ids").replaceChildren(
      ...run.ids.slice(0, run.followed).map((id, n) => new Option(`${id} (${run.roles[n]})`, id)),
    );
    this.explain();
    this.histogram.scale(runs);
    this.recolour();
    listTimeline(run, this.go);
    listMovers(run, runs[1], this.go);
    listRankings(run, this.go);
    part("agent-error").textContent = "";
    this.showAgent(run.numbers.has(this.picked) ? this.picked : run.ids[run.movers[0]?.agent ?? 0]);
    adjust();
    this.showMetric();
    await this.paint();
    if (request === this.request) part("app").ariaBusy = "false";
  }

  /** The legend's marks, and what is not shown in full. */
  explain() {
    const roles = new Set(this.runs.flatMap((run) => [...run.roles, ...[...run.changes.values()].flat().map(({ role }) => role)]));
    const keys = [...roles].sort().reverse().map((role) => `${shapeOf(role)[1]} ${role}`);
    part("roles").replaceChildren(...keys.map((key) => element("span", {}, key)));
    part("fresh").hidden = !this.runs.some(({ drawn, ties }) => drawn && ties[0] !== ties.at(-1));
    part("reads").hidden = !this.runs[0].drawn;
    const notes = this.runs.flatMap((run, n) => omissions(run, this.labels[n]));
    part("notes").replaceChildren(...[...new Set(notes)].map((note) => element("p", {}, note)));
  }

  recolour() {
    this.colours = colouring(part("colour").value, this.runs, this);
    part("colours").replaceChildren(...this.colours.keys);
    this.paint();
  }

  showMetric() {
    const [name, [run, other]] = [part("metric").value, this.runs];
    const curves = this.runs.map(({ metrics }) => {
      const values = metrics.values[metrics.names.indexOf(name)];
      return values && { x: metrics.steps, y: values.map((value) => value ?? NaN) };
    });
    // Its own curve would be over other people, and could even lie on the other side.
    const unlike = other && name.endsWith("_ordinary") && withRoles(run) !== withRoles(other);
    const same = unlike && this.shown[0].entry.sameUsers.find(([id, metric]) => id === this.shown[1].id && metric === name);
    if (unlike) curves[1] = same && { x: [other.readOut], y: [same[2]] };
    part("metric-note").textContent = !unlike ? "" : same
      ? "The dot is the other run at its read-out, over these same users, as in the effects."
      : "The other run is left out, since its ordinary users are other people.";
    this.metricCurves = curves;
    const size = Math.max(0, ...curves.flatMap((curve) => curve?.y.filter(Boolean) ?? []).map(Math.abs));
    this.timeline.draw(curves, this.steps.at(-1), size / 100 || 1, run.moments);
    this.paint();
  }

  pick(id) {
    const known = this.runs[0].numbers.has(id);
    part("agent-error").textContent = known ? "" : `The explorer has no agent “${id}” in this run.`;
    if (known) this.picked = id;
    if (known && id !== this.id) this.showAgent(id);
  }

  showAgent(id) {
    const [run] = this.runs;
    Object.assign(this, { id, agent: run.numbers.get(id) });
    part("agent").value = id;
    part("heading").textContent = `What moved agent ${id}`;
    const curves = this.runs.map((one) => {
      return one.numbers.has(id) ? curveOf(one, one.numbers.get(id)) : null;
    });
    this.agentCurves = curves;
    this.curve.draw(curves, this.steps.at(-1), 0.1, run.moments);
    listMoves(run, this.agent, this.go);
    listOwnPosts(run, this.agent, this.go);
    this.paint();
  }

  /** With a `post`, it is shown and its author and readers are marked. */
  seek(position, post) {
    const [run] = this.runs;
    const moment = post && post.author !== null ? { post, readers: readersOf(run, post) } : null;
    Object.assign(this, { position, step: this.steps[position], moment });
    showMoment(run, moment, this.go);
    part("marks").hidden = !moment;
    this.paint();
  }

  play(on) {
    clearInterval(this.playing);
    part("play").textContent = on ? "Pause" : "Play";
    const ended = () => this.position >= this.steps.length - 1;
    if (on && ended()) this.seek(0);
    const advance = () => (ended() ? this.play(false) : this.seek(this.position + 1));
    this.playing = on ? setInterval(advance, FRAME_MS) : null;
  }

  /** However fast the slider moves, there is one drawing for each of the screen's frames. */
  paint() {
    return (this.painting ??= new Promise(requestAnimationFrame).then(() => {
      this.painting = null;
      this.showStep();
    }));
  }

  showStep() {
    const { step, runs, agent } = this;
    part("step").value = this.position;
    part("step").ariaValueText = `step ${step}`;
    part("now").textContent = `step ${whole(step)} of ${whole(this.steps.at(-1))}`;
    runs.forEach((run, n) => {
      const [view, frame] = [this.networks[n], run.frameAt(step)];
      view.draw(run, frame, this.colours);
      view.highlight(this.id);
      view.mark(n ? null : this.moment);
      const at = run.steps[frame];
      const when = `${step > run.steps.at(-1) ? "ended" : "last stored"} at step ${whole(at)}`;
      const readOut = at === run.readOut && at < this.steps.at(-1) && "its read-out";
      const remarks = [at < step && when, readOut, run.drawn && view.thinned].filter(Boolean);
      part(`remark-${n}`).textContent = remarks.join("; ");
      const value = (y) => (Number.isNaN(y) ? "–" : `${y}`.replace("-", "−"));
      part(`metric-${n}`).textContent = reading(this.metricCurves[n], step, value);
      part(`opinion-${n}`).textContent = reading(this.agentCurves[n], step, signed);
    });
    this.histogram.draw(runs, step);
    this.timeline.mark(step);
    this.curve.mark(step);
    part("about").textContent = aboutAgent(runs[0], agent, runs[0].frameAt(step));
    if (this.used) keepInAddress(this.view);
  }
}

/** A curve's last value up to a step, with its own step if that is an earlier one. */
function reading(curve, step, written) {
  const n = curve ? lastUpTo(curve.x, step) : -1;
  if (n < 0) return "–";
  return written(curve.y[n]) + (curve.x[n] < step ? ` (step ${whole(curve.x[n])})` : "");
}

const withRoles = (run) => JSON.stringify(run.ids.filter((_, n) => run.roles[n] !== ORDINARY).sort());

/** Its role, with the steps in which it holds unless that is all of them. */
function roleText(run, agent) {
  const changes = run.rolesOf(agent);
  const spans = changes.map(({ step, role }, n) => {
    const until = changes[n + 1] ? ` until step ${whole(changes[n + 1].step - 1)}` : "";
    const text = `${shapeOf(role)[1]} ${role}${step ? ` from step ${whole(step)}` : ""}${until}`;
    return (role !== ORDINARY || changes.length === 1) && text;
  });
  return spans.filter(Boolean).join(", ");
}

function aboutAgent(run, agent, frame) {
  const [ties, updater] = [run.ties[frame], run.updaters[agent]];
  const rank = run.movers.findIndex((one) => one.agent === agent);
  const facts = [
    roleText(run, agent),
    rank === 0 && run.movers[0].change && "moved most of all ordinary users",
    ...groupsOf(run, agent),
    (updater === null ? "its opinion is fixed" : `updates by ${updater}`) +
      (run.changes.has(agent) ? " for some or all of the run" : ""),
    `stubbornness ${(run.stubbornness[agent] / 1000).toFixed(3)}`,
    run.drawn && `reads ${counted(ties.sources(agent).length, "agent")}`,
    run.drawn
      ? `read by ${whole(ties.followerCount(agent))}`
      : `read by ${whole(run.followers[agent])} at the start`,
  ];
  return facts.filter(Boolean).join(" · ");
}

function omissions(run, label) {
  const kept = run.updates.reduce((sum, own) => sum + own.length, 0);
  return [
    !run.drawn &&
      `A network of ${whole(run.size)} agents is too large to draw, so it is summarised. The ` +
        "histogram and the metrics cover everyone. The dots are a random sample, with the most " +
        "followed, the most moved and those with a role; off the diagonal, they have moved.",
    run.cut && !run.storedUpdates &&
      `“${label}” is too large for the page, which holds ${whole(run.keptPosts)} of its ` +
        `${counted(run.storedPosts, "post")}.`,
    run.cut && run.storedUpdates &&
      `“${label}” is too large for the page. It holds ${whole(kept)} of its ` +
        `${counted(run.storedUpdates, "update")}, the largest moves, and ${whole(run.keptPosts)} of ` +
        `its ${counted(run.storedPosts, "post")}. The lists below rest on those alone.`,
    run.steps.length < run.storedSteps &&
      `${whole(run.steps.length)} of the ${whole(run.storedSteps)} stored steps are shown.`,
  ].filter(Boolean);
}

function fail(error) {
  part("status").textContent = `The explorer stopped: ${error}. It needs a browser of 2024 or later.`;
  throw error;
}

part("status").textContent = "Opening the explorer…";
const explorer = (part("app").explorer = new Explorer());
explorer.start().then(() => part("status").replaceChildren(), fail);

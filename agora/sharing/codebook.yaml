# What each table and column of an export means. `rows` is what the table has a row for.

keys:
  run: The run's number in this export, which joins the tables.
  study: The name of the run folder or packed file.
  condition: The condition's name.
  seed: The seed. Runs of one study and seed are paired.
  caveat: What a reader of these results must know. The methods text has it in full.

shared:
  step: The step, where 0 is the start.
  agent: The agent's number in its run, from 0.
  post: The post's number in its run, from 0.
  role: The agent's role, such as ordinary, manipulator or moderator.
  reply: What the model said last.
  via: The agent whose repost brought the post, if one did.
  unreadable: Whether no reply could be read, so that the agent stayed as it was.

tables:
  summary:
    rows: Each run, with its measures at the read-out.
  settings:
    rows: Each setting of each run, defaults included.
    setting: The setting's path, as in a study file.
    value: Its value, as text. A file is given by the digest of its content.
  paired:
    rows: Each measure of each run that is compared with another.
    metric: The measure's name.
    value: Its value in this run.
    baseline: Its value in the baseline's run of the same seed, over the same users.
    parent: The same for the condition that this one extends.
  groups:
    rows: Each group of analysis.by in each run, with its measures at the read-out.
    by: The column of the profile that divides the agents.
    group: The group's value in that column.
    agents: How many agents the group has.
    ordinary: How many of them have no role.
  agents:
    rows: Each agent of each run, after set-up.
    id: The agent's id in the network or the table.
    intrinsic: Its first opinion, from -1 (against) to 1 (in favour).
    stubbornness: How little it moves, from 0 to 1.
    activeness: How often it posts, from 0 to 1.
    agent_type: The plugin by which it posts, or the last that an intervention gave it.
    updater: The plugin by which it changes its opinion, likewise. Missing if it is fixed from the start.
  metrics:
    rows: Each step at which a run was measured.
  opinions:
    rows: Each agent at each snapshot.
    opinion: Its opinion, from -1 (against) to 1 (in favour).
  ties:
    rows: Each tie at step 0, and at each later snapshot where the ties have changed.
    author: The number of the agent whose posts are read.
    reader: The number of the agent who reads them.
  posts:
    rows: Each post, but for the numeric ones of a step that has several.
    author: The number of its author. A negative one is a voice from outside the network.
    stance: The opinion that it stands for, from -1 to 1.
    text: Its words as they were read. Missing for a numeric post.
    original: Its words before they were rewritten, if they were.
  voids:
    rows: Each post that nobody read, because no usable reply came.
    plugin: The plugin that asked for it.
    cause: Why the reply could not be used.
  polls:
    rows: Each agent's answer to each poll.
    poll: The poll's name.
    answer: On the poll's own scale. Missing if the reply could not be read.
  events:
    rows: Each post that an event brought in.
    reach: Whom it was shown to.
  roles:
    rows: Each change of an agent's role during a run.
  resets:
    rows: On a platform, each opinion that an intervention set when it started.
    opinion: The opinion that it set, from -1 to 1.
  updates:
    rows: Each update that a model was asked for.
    stance: The mean stance of the posts that the agent read, from -1 to 1.
    prior: Its opinion before, from -1 to 1.
    opinion: Its opinion after, from -1 to 1.
  reads:
    rows: Each post that an agent read in one of those updates.
  actions:
    rows: Each thing that a user did on a platform.
    action: One of post, reply, repost, like, follow and unfollow.
    parent: The post that a reply answers.
    account: The agent who was followed or unfollowed.
  visits:
    rows: Each time that a user opened its feed.
    opinion: Its opinion after the visit, from -1 to 1.
  shown:
    rows: Each post in the feed of a visit, from the top down.
  suggested:
    rows: Each account that a visit offered to follow.
    account: That agent's number.
  answers:
    rows: Each row of a batch's table in each run.
    position: The row's place in the table, from 0.
    answer: What the task made of the row.
    problem: Why the row has no answer, if it has none.

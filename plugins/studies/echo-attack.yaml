description: >-
  Does choosing whom to read protect people from manipulators, or only sort them? The attack of the
  manipulation paper meets the rewiring network of the H-COG paper, among language agents and
  cost-minimizing ones, with and without a defence.

topic: stricter gun control
network: watts-strogatz
agent: persona
updater: deliberation
scorer: judge
steps: 25
seeds: 10

population:
  opinions: {type: normal, sd: 0.4}
  stubbornness: {type: uniform, low: 0.3, high: 0.7}

interventions:
  mix: {agent: numeric, updater: best-response}

metrics: [poa, modularity]

grid:
  ties:
    fixed: {channel: rounds}
    # Four sources each, as on the fixed network, and as many steps.
    rewired: {channel: {type: nearest, k: 4, stopping: null}}
  interventions.mix.alpha: [0, 0.5, 1]

conditions:
  baseline:
  attack:
    interventions:
      manipulators: {budget: 6, strategy: degree, persistence: persistent}
  attack + filtering: {extends: attack, interventions: [filtering]}
  attack + neutral moderators: {extends: attack, interventions: [neutral-moderators]}

without_provider:
  description: No provider was named, so only cost-minimizing agents take part (alpha = 1).
  set: {alpha: 1}

presets:
  small:
    description: Three seeds of twelve steps, with half of the agents of each type, and no defence.
    only: [baseline, attack]
    set: {alpha: 0.5, seeds: 3, steps: 12}

description: >-
  Does AI polishing blunt or help manipulators? The attack of the manipulation paper, in a network
  where everyone, only ordinary users or only the manipulators have a model rephrase their posts,
  and where the platform tries to undo that. It needs --provider.

topic: remote work
network: hyperbolic
steps: 2000
seeds: 10
measure_every: 20

metrics: [sentiment]

analysis:
  sections: [polishing]

conditions:
  baseline:
  attack:
    interventions:
      manipulators: {budget: 6, strategy: community, persistence: persistent}

  # Controls: what rewriting does where nobody attacks.
  polished:
    interventions:
      rephrase: {who: everyone, share: 1}
  polished + undone: &undone
    interventions:
      rephrase: {who: everyone, share: 1}
      # The study's own model plays the de-rephraser. For one that you trained:
      # --set interventions.de-rephrase.provider=de-rephraser:./FOLDER
      de-rephrase: {provider: null}

  attack + polished:
    extends: attack
    interventions:
      rephrase: {share: 1}
    grid:
      interventions.rephrase.who: [everyone, ordinary, manipulators]
  attack + polished + undone: {extends: attack, <<: *undone}

presets:
  small:
    description: Three seeds of 150 steps.
    set: {steps: 150, seeds: 3, measure_every: 3}

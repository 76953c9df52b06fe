description: >-
  Readers who ignore distant views shrug off extremists. Do they shrug off manipulators who stay
  just ahead of them?

updater: {type: bounded-confidence, confidence: 0.4, rate: 0.2}
agent: numeric
steps: 1000

conditions:
  baseline:
  blunt:
    interventions: [manipulators]
  adaptive:
    interventions: [manipulators, adaptive-manipulators]

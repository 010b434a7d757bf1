sources += files(
  'ggo-backend.c',
  'ggo-compute-graph.c',
  'ggo-compute-plan-explain.c',
  'ggo-compute-plan-run.c',
  'ggo-compute-plan-settings.c',
  'ggo-compute-plan.c',
  'ggo-plan-cache.c',
  'ggo-plan-inputs.c',
  'ggo-plan-inspector.c',
  'ggo-plan-job.c',
  'ggo-plan-runner.c',
  'ggo-plan-settings.c',
  'ggo-plan-step.c',
  'ggo-plan-text.c',
  'ggo-tensor-evaluate.c',
  'ggo-tensor-read.c',
)
public_headers += {'core/plan': [
  'ggo-backend.h',
  'ggo-compute-graph.h',
  'ggo-compute-plan.h',
  'ggo-plan-step.h',
]}

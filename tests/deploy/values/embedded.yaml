# The chart's defaults.
{}

"""Functions from a DataFrame to an Altair chart, shared by the dashboard and the report."""

from altair.utils.schemapi import disable_debug_mode

# Altair would check each object against the Vega-Lite schema as it is made, which takes longer
# than everything else on a page. The tests check every finished chart instead.
disable_debug_mode()

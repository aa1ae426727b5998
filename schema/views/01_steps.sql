-- One row per span of an agent trace. Only billed rows carry tokens and cost, so a plain sum is right;
-- `outcome` says why another row does not. A missing label is ''.
CREATE OR REPLACE VIEW steps AS
SELECT
  * EXCEPT (version, deleted, named_run),
  agent_run_id,
  agent_run_id AS run,
  run_key,
  input_cost_usd + cache_read_cost_usd + cache_write_cost_usd + output_cost_usd + other_cost_usd AS cost_usd
FROM step_rows FINAL
SETTINGS do_not_merge_across_partitions_select_final = 1;

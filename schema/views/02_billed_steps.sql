-- The rows that cost is summed from: model calls and paid tools, each once.
CREATE OR REPLACE VIEW billed_steps AS
SELECT * FROM steps WHERE metered = 1 AND outcome = 'billed';

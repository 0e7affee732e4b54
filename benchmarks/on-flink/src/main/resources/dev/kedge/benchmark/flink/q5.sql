with counts as (
  select window_start, window_end, auction, count(*) as bids
  from hop(table bid, descriptor(ts), interval '2' second, interval '10' second)
  group by window_start, window_end, auction),
most as (select window_start, window_end, max(bids) as bids from counts group by window_start, window_end)
select millis(counts.window_end) as windowEnd, auction, counts.bids
from counts join most
  on counts.window_start = most.window_start and counts.window_end = most.window_end and counts.bids = most.bids

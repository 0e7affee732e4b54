with joined as (
  select window_start, window_end, id, name
  from tumble(table person, descriptor(ts), interval '10' second)),
selling as (
  select window_start, window_end, seller
  from tumble(table auction, descriptor(ts), interval '10' second)
  group by window_start, window_end, seller)
select id, name, millis(joined.window_start) as windowStart
from joined join selling
  on seller = id and joined.window_start = selling.window_start and joined.window_end = selling.window_end

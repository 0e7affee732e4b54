with marked as (
  select bidder, dateTime, dateTime - lag(dateTime) over (partition by bidder order by dateTime) >= 10000 as afterGap
  from bid),
numbered as (
  select bidder, dateTime, count(*) filter (where afterGap) over (partition by bidder order by dateTime) as session
  from marked)
select bidder, count(*) as bids, min(dateTime) as sessionStart, max(dateTime) + 10000 as sessionEnd
from numbered
group by bidder, session

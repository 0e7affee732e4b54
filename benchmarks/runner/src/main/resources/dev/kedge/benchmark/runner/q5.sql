with counts as (
  select auction, (dateTime / 2000 + step) * 2000 as windowEnd, count(*) as bids
  from bid cross join generate_series(1, 5) as step
  group by 1, 2)
select windowEnd, auction, bids
from (select *, rank() over (partition by windowEnd order by bids desc) as place from counts) ranked
where place = 1

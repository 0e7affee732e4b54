select auction, day,
  count(*) as bids,
  count(*) filter (where band = 0) as lowBids,
  count(*) filter (where band = 1) as middleBids,
  count(*) filter (where band = 2) as highBids,
  min(price) as minPrice,
  max(price) as maxPrice,
  div(sum(price), count(*)) as meanPrice,
  sum(price) as totalPrice
from banded_bid
group by auction, day

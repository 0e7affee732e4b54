select auction, `day`,
  count(*) as bids,
  count(*) filter (where low) as lowBids,
  count(*) filter (where middle) as middleBids,
  count(*) filter (where high) as highBids,
  min(price) as minPrice,
  max(price) as maxPrice,
  avg(price) as meanPrice,
  sum(price) as totalPrice
from banded_bid
group by auction, `day`

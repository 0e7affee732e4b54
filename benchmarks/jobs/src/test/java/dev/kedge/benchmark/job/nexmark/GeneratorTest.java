package dev.kedge.benchmark.job.nexmark;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class GeneratorTest {

    private final Generator generator = new Generator(1, Generator.FEWEST_EVENTS);
    private final List<Person> people = all(Event::person);
    private final List<Auction> auctions = all(Event::auction);
    private final List<Bid> bids = all(Event::bid);

    @Test
    void theSeedDecidesTheEvents() {
        assertThat(new Generator(1, generator.events()).event(77)).isEqualTo(generator.event(77));
        assertThat(new Generator(2, generator.events()).event(77)).isNotEqualTo(generator.event(77));
    }

    @Test
    void fiftyEventsAreAPersonThreeAuctionsAndBids() {
        assertThat(people).extracting(Person::id).hasSize(200).doesNotHaveDuplicates();
        assertThat(auctions).extracting(Auction::id).hasSize(600).doesNotHaveDuplicates();
        assertThat(bids).hasSize(9200);
    }

    @Test
    void halfOfTheBidsAreForAHotAuctionAndThreeQuartersFromAHotBidder() {
        assertThat(mean(bids, bid -> bid.auction() % 100 == 0 ? 1 : 0)).isCloseTo(0.5, within(0.03));
        assertThat(mean(bids, bid -> bid.bidder() % 100 == 1 ? 1 : 0)).isCloseTo(0.75, within(0.03));
        assertThat(mean(auctions, auction -> auction.seller() % 100 == 0 ? 1 : 0))
                .isCloseTo(0.75, within(0.05));
    }

    @Test
    void eventsArePaddedToTheirSizes() {
        assertThat(mean(
                        people,
                        p -> 8
                                + (p.name() + p.emailAddress() + p.creditCard() + p.city() + p.state() + p.extra())
                                        .length()))
                .isCloseTo(200, within(5.0));
        assertThat(mean(auctions, a -> 48 + (a.itemName() + a.description() + a.extra()).length()))
                .isCloseTo(500, within(5.0));
        assertThat(mean(bids, bid -> 32 + bid.extra().length())).isCloseTo(100, within(1.0));
    }

    @Test
    void someBidsComeBeforeTheirAuctionOrAfterIt() {
        Map<Long, Auction> byId = auctions.stream().collect(toMap(Auction::id, auction -> auction));

        assertThat(bids)
                .filteredOn(bid -> byId.containsKey(bid.auction()))
                .anyMatch(bid -> bid.dateTime() < byId.get(bid.auction()).dateTime())
                .anyMatch(bid -> bid.dateTime() > byId.get(bid.auction()).expires());
    }

    private <T> List<T> all(Function<Event, T> kind) {
        return LongStream.range(0, generator.events())
                .mapToObj(generator::event)
                .map(kind)
                .filter(Objects::nonNull)
                .toList();
    }

    private static <T> double mean(List<T> events, ToDoubleFunction<T> figure) {
        return events.stream().mapToDouble(figure).average().orElseThrow();
    }
}

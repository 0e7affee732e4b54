package dev.kedge.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.entry;

import dev.kedge.Bolt;
import dev.kedge.Expired;
import dev.kedge.Input;
import dev.kedge.Join;
import dev.kedge.Merge;
import dev.kedge.OnExpire;
import dev.kedge.Pane;
import dev.kedge.Read;
import dev.kedge.Spout;
import dev.kedge.State;
import dev.kedge.StateMap;
import dev.kedge.Tuple;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

@TopologyTest({
    MapsAndJoinsTest.Clicks.class,
    MapsAndJoinsTest.Buys.class,
    MapsAndJoinsTest.Pages.class,
    MapsAndJoinsTest.Visits.class,
    MapsAndJoinsTest.Bought.class,
    MapsAndJoinsTest.Days.class
})
class MapsAndJoinsTest {

    @Autowired
    TestTopology topology;

    record Click(String user, String page) {}

    @Spout(name = "clicks", topics = "clicks")
    static class Clicks {
        @Read
        Click read(Click click) {
            return click;
        }
    }

    @Spout(name = "buys", topics = "buys")
    static class Buys extends Clicks {}

    @Bolt("pages")
    static class Pages {
        @Input(from = "clicks", groupBy = "user")
        void count(Click click, Tuple tuple, State<String> last, StateMap<String, Long> pages) {
            pages.put(click.page(), pages.get(click.page()).orElse(0L) + 1);
            last.set(click.page());
            last.expireAt(tuple.eventTime().plus(Duration.ofHours(1)));
        }

        @OnExpire
        void forget(Expired<String, String> last, StateMap<String, Long> pages) {
            pages.remove(last.value());
        }
    }

    abstract static class Counting {
        @Input(from = "clicks", groupBy = "user")
        void count(Click click, State<Long> count) {
            count.set(count.orElse(0L) + 1);
        }

        @WindowEnd
        String end(Pane<String, Long> pane) {
            return pane.end() + " " + pane.value();
        }
    }

    @Bolt("visits")
    @Windowed(gap = "30m")
    static class Visits extends Counting {
        @Merge
        Long merge(Long earlier, Long later) {
            return earlier + later;
        }
    }

    @Bolt("days")
    @Windowed(size = "1d", zone = "Asia/Tokyo")
    static class Days extends Counting {}

    @Bolt("bought")
    static class Bought {
        @Input(from = "clicks", groupBy = "user")
        @Input(from = "buys", groupBy = "user")
        @Join(within = "10m")
        String match(Click click, @Nullable Click buy) {
            return click.user() + (buy == null ? " left" : " bought");
        }
    }

    private void click(String user, String page) {
        topology.send("clicks", user, new Click(user, page));
    }

    @Test
    void aMapIsSeenInOrderThroughARedeliveryAndATimer() {
        List.of("b", "a", "b").forEach(page -> click("ann", page));
        topology.redeliver();

        assertThat(topology.stateMap("pages", "ann", String.class, Long.class))
                .containsExactly(entry("a", 1L), entry("b", 2L));
        assertThat(topology.stateMap("pages", "bob", String.class, Long.class)).isEmpty();

        topology.advance(Duration.ofMinutes(65));
        assertThat(topology.stateMap("pages", "ann", String.class, Long.class)).containsExactly(entry("a", 1L));
    }

    @Test
    void aWrongQuestionAboutAMapIsRefused() {
        click("ann", "a");

        assertThatIllegalArgumentException()
                .isThrownBy(() -> topology.stateMap("visits", "ann", String.class, Long.class))
                .withMessage("'visits' has no StateMap");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> topology.stateMap("pages", 5, String.class, Long.class))
                .withMessageContaining("does not fit");
        assertThatExceptionOfType(ClassCastException.class)
                .isThrownBy(() -> topology.stateMap("pages", "ann", String.class, String.class));
    }

    @Test
    void sessionsAndDaysCloseAsTheClockMoves() {
        click("ann", "a");
        topology.advance(Duration.ofMinutes(20));
        click("ann", "b");
        topology.redeliver();
        topology.advance(Duration.ofMinutes(29));
        assertThat(topology.emitted("visits", "default", String.class)).isEmpty();

        topology.advance(Duration.ofMinutes(855));

        assertThat(topology.emitted("visits", "default", String.class)).containsExactly("2030-01-01T00:50:00Z 2");
        assertThat(topology.emitted("days", "default", String.class)).containsExactly("2030-01-01T15:00:00Z 2");
    }

    @Test
    void aPairComesAtOnceAndATupleWithNoPartnerOnceItsTimeHasPassed() {
        click("ann", "a");
        click("bob", "a");
        topology.send("buys", "ann", new Click("ann", "a"));
        assertThat(topology.emitted("bought", "default", String.class)).containsExactly("ann bought");

        topology.advance(Duration.ofMinutes(15));

        assertThat(topology.emitted("bought", "default", String.class)).containsExactly("ann bought", "bob left");
    }
}

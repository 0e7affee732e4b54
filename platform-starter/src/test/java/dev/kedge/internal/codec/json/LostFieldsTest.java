package dev.kedge.internal.codec.json;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.json.JsonMapper;

class LostFieldsTest {

    private JsonCodec codec = new JsonCodec(JsonMapper.shared());

    record Line(long price) {}

    record Cart(@JsonAlias("items") List<Line> lines, Map<String, Line> saved, long price) {}

    @JsonIgnoreProperties("cost")
    record Knowing(long price) {}

    @JsonIgnoreProperties(ignoreUnknown = true)
    record Lenient(long price) {}

    record Computed(long price) {
        public long getDoubled() {
            return 2 * price;
        }
    }

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind", visible = true)
    @JsonSubTypes(@JsonSubTypes.Type(value = Circle.class, name = "circle"))
    interface Shape {}

    record Circle(long radius) implements Shape {}

    record Counting(List<String> names) {
        public int getCount() {
            return names.size();
        }
    }

    record Cents(@JsonAlias("totalCents") long sum) {}

    private Set<String> lostFrom(String json, Class<?> type) {
        LostFields lost = codec.lostFields(json + type);
        codec.stored(type).read(json, lost);
        return lost.all();
    }

    @Test
    void aFieldIsLostAtAnyDepth() {
        assertThat(lostFrom(
                        "{\"lines\":[{\"price\":1},{\"cost\":2}],\"saved\":{\"a\":{\"fee\":3}},\"owner\":\"x\"}",
                        Cart.class))
                .containsExactlyInAnyOrder("Line.cost", "Line.fee", "Cart.owner");
        assertThat(lostFrom("{\"items\":[{\"cost\":2}]}", Cart.class)).containsExactly("Line.cost");
        assertThat(lostFrom("{\"kind\":\"circle\",\"size\":2}", Shape.class)).containsExactly("Circle.size");
        assertThat(lostFrom("{\"labels\":[\"a\"]}", Counting.class)).containsExactly("Counting.labels");
        assertThat(lostFrom("{\"price\":1,\"cost\":2}", Lenient.class)).containsExactly("Lenient.cost");
    }

    @Test
    void whatIsEmptyIgnoredOrWrittenAgainIsNotLost() {
        assertThat(lostFrom("{\"price\":1,\"a\":null,\"b\":0,\"c\":false,\"d\":[],\"e\":\"\"}", Line.class))
                .isEmpty();
        assertThat(lostFrom("{\"price\":1,\"cost\":2}", Knowing.class)).isEmpty();
        assertThat(lostFrom(codec.stored(Computed.class).write(new Computed(1)), Computed.class))
                .isEmpty();
        assertThat(lostFrom(codec.stored(Shape.class).write(new Circle(1)), Shape.class))
                .isEmpty();
    }

    @Test
    void aFieldThatIsEmptyInOneValueIsStillLostFromTheNext() {
        LostFields lost = codec.lostFields("A line");
        codec.stored(Line.class).read("{\"price\":1,\"cost\":0}", lost);
        codec.stored(Line.class).read("{\"price\":1,\"cost\":5}", lost);

        assertThat(lost.all()).containsExactly("Line.cost");
    }

    @Test
    void underANamingStrategyOneOfAFieldsTwoNamesIsEnough() {
        codec = new JsonCodec(JsonMapper.builder()
                .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
                .build());

        assertThat(lostFrom("{\"total_cents\":1,\"totalCents\":1}", Cents.class))
                .isEmpty();
        assertThat(lostFrom("{\"total_cents\":1}", Cents.class)).containsExactly("Cents.total_cents");
    }

    @Test
    void aTypeListsTheNamesThatItsClassesReadOrIgnore() {
        assertThat(codec.stored(Cart.class).fields())
                .containsExactly("Cart.items", "Cart.lines", "Cart.price", "Cart.saved", "Line.price");
        assertThat(codec.stored(Knowing.class).fields()).containsExactly("Knowing.cost", "Knowing.price");
        assertThat(codec.stored(Computed.class).fields()).containsExactly("Computed.price");
        assertThat(codec.stored(Shape.class).fields()).containsExactly("Circle.radius");
    }
}

package dev.belay.arguments;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.belay.Belay;
import dev.belay.annotations.ReadOnly;
import dev.langchain4j.agent.tool.Tool;
import kotlin.Metadata;
import org.junit.jupiter.api.Test;

/** As in {@link TypeConstraintsTest}, each class has the metadata that Kotlin 2.4.21 gives the functions in its comment. */
class KotlinDefaultsTest {
    private static final String CLASS_AND_CONSTRUCTOR =
            "\u0000\u0018\n\u0002\u0018\u0002\n\u0002\u0010\u0000\n\u0002\b\u0003\n\u0002\u0010\b\n\u0000\n\u0002"
                    + "\u0010\u000e\n\u0000\u0018\u00002\u00020\u0001B\u0007\u00a2\u0006\u0004\b\u0002\u0010\u0003";
    private static final String FIND = "J\u000e\u0010\u0004\u001a\u00020\u00052\u0006\u0010\u0006\u001a\u00020\u0007";
    private static final String FIND_WITH_DEFAULT =
            "J\u0018\u0010\u0004\u001a\u00020\u00052\u0006\u0010\u0006\u001a\u00020\u00072\b\b\u0002\u0010\b\u001a\u00020\u0005";

    /** {@code fun find(words: String, limit: Int = 10): Int} */
    @Metadata(
            d1 = CLASS_AND_CONSTRUCTOR + FIND_WITH_DEFAULT,
            d2 = {"Lshop/Defaults;", "", "<init>", "()V", "find", "", "words", "", "limit"})
    static class Defaults {
        @Tool
        @ReadOnly
        int find(String words, int limit) {
            return limit;
        }
    }

    /** {@code fun find(words: String): Int}, and the function above, which is no tool here. */
    @Metadata(
            d1 = CLASS_AND_CONSTRUCTOR + FIND + FIND_WITH_DEFAULT,
            d2 = {"Lshop/Overloaded;", "", "<init>", "()V", "find", "", "words", "", "limit"})
    static class Overloaded {
        @Tool
        @ReadOnly
        int find(String words) {
            return 1;
        }
    }

    @Test
    void aToolWithADefaultArgumentIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Belay.builder().tools(new Defaults()).build().close())
                .withMessageContainingAll("find", "Kotlin's default arguments are not supported", "'limit'");
    }

    @Test
    void aFunctionThatIsNoToolMayHaveOne() {
        try (Belay belay = Belay.builder().tools(new Overloaded()).build()) {
            assertThat(belay.tools()).hasSize(1);
        }
    }
}

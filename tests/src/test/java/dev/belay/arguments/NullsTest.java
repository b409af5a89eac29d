package dev.belay.arguments;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.databind.JsonNode;
import dev.belay.Task;
import dev.belay.annotations.SideEffect;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolEffect;
import dev.belay.spi.ToolParameter;
import dev.belay.spi.ToolSet;
import dev.belay.spi.TypeToken;
import dev.langchain4j.agent.tool.Tool;
import java.io.IOException;
import java.lang.reflect.Type;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Null differs from absent exactly where the tool can tell them apart. */
class NullsTest {
    public static class Ticket {
        @JsonAlias("group")
        public @Nullable String queue = "inbox";

        public @Nullable String note;

        @JsonSetter(nulls = Nulls.SKIP)
        public @Nullable String colour = "red";
    }

    /** An optional date has it fingerprinted as it was sent. */
    public static class Reminder {
        public @Nullable String queue = "inbox";
        public @Nullable LocalDate day;
    }

    public static class Patch {
        private @Nullable String due;

        @JsonIgnore
        private boolean touched;

        public @Nullable String getDue() {
            return due;
        }

        public void setDue(@Nullable String due) {
            this.due = due;
            touched = true;
        }
    }

    record Note(String id, @Nullable String text, @Nullable LocalDate day) {}

    static class Desk {
        @Tool
        @SideEffect
        String file(List<Ticket> tickets) {
            return tickets.get(0).queue + " " + tickets.get(0).colour;
        }

        @Tool
        @SideEffect
        String remind(Reminder reminder) {
            return String.valueOf(reminder.queue);
        }

        @Tool
        @SideEffect
        String patch(Patch patch) {
            return patch.touched ? "set to " + patch.due : "left";
        }

        @Tool
        @SideEffect
        void note(Note note, @Nullable String by) {}
    }

    @AutoClose
    private static final Calls desk = new Calls(new Desk());

    @AutoClose
    private static final Calls raw = new Calls((ToolSet) () -> List.of(
            echo("all", ToolParameter.of("all", JsonNode.class, ToolParameter.Source.ALL_ARGUMENTS), "{}"),
            echo("keyed", ToolParameter.argument("x", JsonNode.class).asOperationKey(), "{}"),
            echo("node", ToolParameter.argument("x", JsonNode.class), "{}"),
            echo("map", ToolParameter.argument("x", new TypeToken<Map<String, Object>>() {}.type()), "{}"),
            echo("list", ToolParameter.argument("x", new TypeToken<List<JsonNode>>() {}.type()), "{}")));

    private static ToolDefinition echo(String name, ToolParameter parameter, String schema) {
        return ToolDefinition.builder(name, ToolEffect.sideEffect())
                .schema(Calls.json(schema))
                .parameter(parameter)
                .returns(String.class)
                .calling((values, attempt) -> String.valueOf(values[0]));
    }

    private static Calls requiring(Type type, String schema) {
        String whole = "{'type':'object','required':['x'],'properties':{'x':" + schema + "}}";
        return new Calls((ToolSet) () -> List.of(echo("set", ToolParameter.argument("x", type), whole)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            all   | {'id':'T1','due':null}       | {'id':'T1','owner':null}
            all   | {'id':'T2','due':null}       | {'id':'T2'}
            all   | {'a':[{'b':{}}]}             | {'a':[{'b':{'c':null}}]}
            node  | {'x':{'due':null}}           | {'x':{'owner':null}}
            keyed | {'x':{'id':1,'due':null}}    | {'x':{'id':1,'owner':null}}
            map   | {'x':{'due':null}}           | {'x':{}}
            map   | {'x':{'a':{'due':null}}}     | {'x':{'a':{}}}
            list  | {'x':[null,{'due':null}]}    | {'x':[null,{}]}
            """)
    void rawJsonKeepsItsNullsAtAnyDepth(String tool, String one, String other) {
        assertThat(raw.sameCall(tool, one, other)).isFalse();
    }

    @Test
    void aCallWithNullsIsStillTheSameInAnotherOrder() {
        assertThat(raw.sameCall("all", "{'id':'T3','due':null}", "{'due':null,'id':'T3'}"))
                .isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            file   | {'tickets':[{}]} | inbox red | {'tickets':[{'queue':null}]} | null red
            file   | {'tickets':[{}]} | inbox red | {'tickets':[{'group':null}]} | null red
            remind | {'reminder':{}}  | inbox     | {'reminder':{'queue':null}}  | null
            patch  | {'patch':{}}     | left      | {'patch':{'due':null}}       | set to null
            """)
    void aBeanThatNoticesANullGetsIt(String tool, String absent, String saw, String withNull, String sawNull) {
        assertThat(desk.output(tool, absent)).isEqualTo('"' + saw + '"');
        assertThat(desk.output(tool, withNull)).isEqualTo('"' + sawNull + '"');
        assertThat(desk.sameCall(tool, absent, withNull)).isFalse();
        assertThat(desk.sameCall(tool, withNull, withNull)).isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            file   | {'tickets':[{}]}     | {'tickets':[{'note':null,'colour':null}]}
            file   | {'tickets':[{}]}     | {'tickets':[{'queue':'inbox'}]}
            remind | {'reminder':{}}      | {'reminder':{'day':null}}
            note   | {'note':{'id':'N1'}} | {'note':{'id':'N1','text':null,'day':null},'by':null}
            """)
    void whereTheToolCannotTellItIsTheSameCall(String tool, String absent, String withNull) {
        assertThat(desk.sameCall(tool, absent, withNull)).isTrue();
    }

    @Test
    void aTypedCallKeepsItsNullAndSetsNothingElse() {
        Reminder cleared = new Reminder();
        cleared.queue = null;
        try (Task task = desk.task()) {
            BelayNullsTest_Desk typed = new BelayNullsTest_Desk(task);
            assertThat(typed.remind(cleared).value()).contains("null");
            assertThat(typed.patch(new Patch()).value()).contains("left");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'type':['string','null']}",
                "{'anyOf':[{'type':'string'},{'type':'null'}]}",
                "{'anyOf':[{'type':'null'},{'type':'string'}]}",
                "{'oneOf':[{'type':'string'},{'type':'null'}]}",
                "{'type':'string','nullable':true}",
                "{'enum':['a',null]}"
            })
    void aRequiredNullablePropertyTakesNullButMustBeSent(String schema) throws IOException {
        try (Calls calls = requiring(String.class, schema)) {
            assertThat(calls.output("set", "{'x':null}")).isEqualTo("\"null\"");
            assertThat(calls.refusal("set", "{}")).contains("x: is required");
        }
    }

    @Test
    void soDoesOneInsideARecord() throws IOException {
        String schema = "{'required':['id'],'properties':{'id':{'type':['string','null']},'text':{},'day':{}}}";
        try (Calls calls = requiring(Note.class, schema)) {
            assertThat(calls.output("set", "{'x':{'id':null}}")).contains("id=null");
            assertThat(calls.refusal("set", "{'x':{}}")).contains("x.id: is required");
            assertThat(calls.refusal("set", "{'x':null}")).contains("x: is required");
        }
    }

    @Test
    void aNullableParameterWithADefaultGetsTheNull() throws IOException {
        String schema = "{'properties':{'x':{'type':['string','null'],'default':'a'}}}";
        try (Calls calls =
                new Calls((ToolSet) () -> List.of(echo("set", ToolParameter.argument("x", String.class), schema)))) {
            assertThat(calls.output("set", "{'x':null}")).isEqualTo("\"null\"");
            assertThat(calls.sameCall("set", "{}", "{'x':null}")).isFalse();
        }
    }

    @Test
    void aPrimitiveNeverTakesNullForZero() throws IOException {
        try (Calls calls = requiring(int.class, "{'type':['integer','null']}")) {
            assertThat(calls.refusal("set", "{'x':null}")).contains("x: is required");
        }
    }
}

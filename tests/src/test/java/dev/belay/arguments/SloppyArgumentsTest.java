package dev.belay.arguments;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.FailureClass;
import dev.belay.Outcome;
import dev.belay.Task;
import dev.belay.annotations.ReadOnly;
import dev.belay.annotations.SideEffect;
import dev.langchain4j.agent.tool.Tool;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

class SloppyArgumentsTest {
    enum Lane {
        INLINE,
        LIMIT
    }

    enum Unit {
        mb,
        MB
    }

    record Line(String sku, int count) {}

    static class Tools {
        final List<Object> runs = new ArrayList<>();

        @Tool
        @ReadOnly
        String today() {
            return "Friday";
        }

        @Tool
        @SideEffect
        void reserve(int seats) {
            runs.add(seats);
        }

        @Tool
        @SideEffect
        void setStock(String sku, int count) {
            runs.add(sku);
        }

        @Tool
        @SideEffect
        void post(String title, Optional<String> body) {
            runs.add(title);
        }

        @Tool
        @SideEffect
        void take(
                @Nullable Integer whole,
                @Nullable Byte tiny,
                @Nullable Long big,
                @Nullable Double real,
                @Nullable Float single,
                @Nullable BigDecimal amount,
                @Nullable BigInteger huge,
                @Nullable Boolean flag,
                @Nullable String text,
                @Nullable Character letter,
                @Nullable Lane lane,
                @Nullable Unit unit,
                @Nullable UUID id,
                @Nullable URI link,
                @Nullable LocalDate day,
                @Nullable LocalDateTime local,
                @Nullable Instant moment,
                @Nullable Duration stay,
                @Nullable Line line,
                @Nullable List<Line> lines,
                @Nullable List<String> tags,
                @Nullable List<List<Long>> grid,
                @Nullable Map<Integer, String> byNumber,
                @Nullable Map<Lane, Integer> byLane) {
            runs.add("take");
        }
    }

    private static final Tools tools = new Tools();

    @AutoClose
    private static final Calls calls = new Calls(tools);

    @AutoClose
    private static final Calls reads = new Calls(calls.declaredAs(dev.belay.spi.ToolEffect.readOnly()));

    @BeforeEach
    void forgetRuns() {
        tools.runs.clear();
    }

    @ParameterizedTest
    @NullSource
    @ValueSource(strings = {"", " \r\n", "null", "{}", "'{}'", "''", "'null'", "\uFEFF{}"})
    void nothingMeansAnEmptyObject(String arguments) {
        assertThat(calls.output("today", arguments)).isEqualTo("\"Friday\"");
        assertThat(calls.refusal("reserve", arguments)).contains("seats: is required");
    }

    @Test
    void argumentsInAStringAreUnwrappedOnce() {
        assertThat(calls.sameCall("reserve", "'{`seats`:4}'", "{'seats':4}")).isTrue();
        assertThat(calls.refusal("reserve", "'`{}`'")).contains("arguments: must be a JSON object");
        assertThat(tools.runs).containsExactly(4);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            whole    | 5                          | '5'
            whole    | 5                          | 5.0
            whole    | 5                          | ' +5.00 '
            whole    | 500                        | 5e2
            big      | 9007199254740993           | '9007199254740993'
            big      | 9007199254740993           | 9007199254740993.0
            real     | 0.5                        | '.50'
            single   | 0.1                        | '1e-1'
            amount   | '12.5'                     | 12.50
            amount   | '1000'                     | '1e3'
            amount   | '0'                        | '-0.00'
            huge     | '123456789012345678901234' | 123456789012345678901234
            flag     | true                       | 'True'
            text     | '1042'                     | 1042
            text     | '12.50'                    | 12.50
            lane     | 'INLINE'                   | 'inline'
            id       | '123e4567-e89b-12d3-a456-426614174000' | '123E4567-E89B-12D3-A456-426614174000'
            day      | '2031-03-09'               | ' 2031-03-09 '
            local    | '2031-03-09T14:30:00'      | '2031-03-09 14:30'
            moment   | '2031-03-09T13:30:00Z'     | '2031-03-09T14:30+01:00'
            stay     | 'PT1H30M'                  | 'PT90M'
            line     | {'sku':'a','count':1}      | '{`count`:`1`,`sku`:`a`}'
            lines    | [{'sku':'a','count':1}]    | {'sku':'a','count':1}
            lines    | [{'sku':'a','count':1}]    | ['{`sku`:`a`,`count`:1}']
            tags     | ['a','b']                  | '[`a`, `b`]'
            tags     | ['a, b']                   | 'a, b'
            byNumber | {'1':'a','2':'b'}          | {'2':'b','01':'a'}
            byLane   | {'LIMIT':1}                | {'limit':'1'}
            """)
    void whatHasOneMeaningIsTheSameCallAsItsCleanForm(String name, String clean, String sloppy) {
        assertThat(calls.sameCall("take", "{'%s':%s}".formatted(name, sloppy), "{'%s':%s}".formatted(name, clean)))
                .isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {'whole':5.9}                          | whole: must be a whole number
            {'whole':2147483648}                   | whole: must be a whole number from -2147483648 to 2147483647
            {'whole':'1,234'}                      | whole: must be a whole number
            {'whole':true}                         | whole: must be a whole number
            {'whole':[5]}                          | whole: must be a whole number
            {'whole':'0x10'}                       | whole: must be a whole number
            {'tiny':200}                           | tiny: must be a whole number from -128 to 127
            {'big':9223372036854775808}            | big: must be a whole number
            {'real':'NaN'}                         | real: must be a finite number
            {'real':'Infinity'}                    | real: must be a finite number
            {'real':'1d'}                          | real: must be a finite number
            {'real':1e400}                         | real: must be a finite number
            {'real':1e-400}                        | real: must be a finite number
            {'real':NaN}                           | arguments: must be valid JSON
            {'single':1e39}                        | single: must be a finite number
            {'amount':'12,50'}                     | amount: must be a decimal number
            {'amount':'$12.50'}                    | amount: must be a decimal number
            {'amount':'1.2.3'}                     | amount: must be a decimal number
            {'huge':'1.5'}                         | huge: must be a whole number
            {'flag':1}                             | flag: must be one of false, true
            {'flag':'yes'}                         | flag: must be one of false, true
            {'text':{'a':1}}                       | text: must be a string
            {'text':1e3}                           | text: must be a string
            {'letter':'ab'}                        | letter: must be a string of one character
            {'lane':0}                             | lane: must be one of 'INLINE', 'LIMIT'
            {'unit':'Mb'}                          | unit: must be one of 'mb', 'MB'
            {'id':'1-2-3-4-5'}                     | id: must be a UUID
            {'link':'not a link'}                  | link: must be a URI
            {'day':'03/04/2027'}                   | day: must be a real date
            {'day':'2031-02-30'}                   | day: must be a real date
            {'day':'2031-03-09T23:30:00Z'}         | day: must be a real date
            {'day':20310309}                       | day: must be a real date
            {'local':'2031-03-09T14:30:00Z'}       | local: must be a real date and time with no offset
            {'moment':'2031-03-09T14:30:00'}       | moment: must be a real date and time with an offset
            {'moment':1930000000}                  | moment: must be a real date and time
            {'stay':90}                            | stay: must be an ISO 8601 duration
            {'line':{'sku':'a'}}                   | line.count: is required
            {'line':'a'}                           | line: must be an object with sku, count
            {'lines':[{'sku':null,'count':1}]}     | lines[0].sku: is required
            {'lines':[null]}                       | lines[0]: must not be null
            {'tags':'[`a`,`b`'}                    | tags: must be complete JSON
            {'grid':[1]}                           | grid[0]: must be a list
            {'byNumber':{'one':'a'}}               | byNumber.one: must be a whole number
            {'byNumber':{'1':'a','01':'b'}}        | byNumber.01: is the same key
            {'byNumber':{'1':null}}                | byNumber.1: must not be null
            {'line':{'sku':'a','count':1,'qty':2}} | line.qty: is unknown; the names are sku, count
            {'whole':1,'whole':1}                  | arguments: must name each property once, but repeats whole
            {'line':{'sku':'a'},'line':{}}         | arguments: must name each property once, but repeats line
            {'line':'{`sku`:`a`,`sku`:`b`}'}       | line: must name each property once, but repeats sku
            {'whole':1}{'whole':2}                 | arguments: must be one JSON value
            {'whole':1} Done!                      | arguments: must be one JSON value
            {'text':'cut of                        | arguments: must be complete JSON
            {'whole':1,}                           | arguments: must be valid JSON
            [1]                                    | arguments: must be a JSON object
            """)
    void whatWouldNeedAGuessIsRefused(String arguments, String problem) {
        assertThat(calls.problems("take", arguments)).singleElement().asString().startsWith(Calls.json(problem));
        assertThat(reads.refusal("take", arguments)).isEqualTo(calls.refusal("take", arguments));
        assertThat(tools.runs).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"{'sku':'K1'}", "{'sku':'K1','count':null}", "{'count':3}"})
    void aToolIsNeverEnteredWithZeroOrNullForAMissingValue(String arguments) {
        assertThat(calls.problems("setStock", arguments))
                .singleElement()
                .asString()
                .contains("is required");
        assertThat(tools.runs).isEmpty();
    }

    @Test
    void truncatedTextIsNotPatchedUpAndCanBeSentAgain() {
        try (Task task = calls.task()) {
            assertThat(task.call("post", "{\"title\":\"Hi\"").failureClass()).contains(FailureClass.INVALID_INPUT);
            assertThat(task.call("post", "{\"title\":\"Hi\",\"body\":\"x\"}").status())
                    .isEqualTo(Outcome.Status.SUCCEEDED);
        }
        assertThat(tools.runs).containsExactly("Hi");
    }

    @Test
    void aReadTakesItsPropertiesInAnyOrderButEachOnlyOnce() {
        reads.output("setStock", "{'sku':'tea','count':2}");
        reads.output("setStock", "{'count':2,'sku':'coffee'}");

        assertThat(reads.refusal("setStock", "{'count':2,'count':3,'sku':'tea'}"))
                .contains("repeats count");
        assertThat(reads.refusal("setStock", "{'sku':'tea','counts':2}")).contains("counts: is unknown");
        assertThat(reads.refusal("setStock", "{'sku':'tea'}")).contains("count: is required");
        assertThat(tools.runs).containsExactly("tea", "coffee");
    }

    @Test
    void absentAndNullAreTheSameCall() {
        assertThat(calls.sameCall("post", "{'title':'Hi'}", "{'body':null,'title':'Hi'}"))
                .isTrue();
        assertThat(calls.sameCall("post", "{'title':'Hi'}", "{'body':'','title':'Hi'}"))
                .isFalse();
    }

    @Test
    void theDefaultLocaleChangesNothing() {
        Locale before = Locale.getDefault();
        Locale.setDefault(Locale.forLanguageTag("tr-TR"));
        try {
            assertThat(calls.sameCall("take", "{'lane':'limit','amount':1.50}", "{'lane':'LIMIT','amount':'1.5'}"))
                    .isTrue();
        } finally {
            Locale.setDefault(before);
        }
    }

    @Test
    void aNameThatTheModelMadeUpIsQuotedAndCut() {
        assertThat(calls.problems("today", "{'a\\n- b':1,'" + "x".repeat(60_000) + "':1}"))
                .hasSize(2)
                .allSatisfy(problem -> assertThat(problem).hasSizeLessThan(200))
                .first()
                .asString()
                .startsWith("[\"a\\n- b\"]: is unknown");
    }
}

# frozen_string_literal: true

# Runs one file with RSpec, and writes what it covers as SimpleCov's result set.
#
#     rspec.rb run REPORT RESULTS TEST ARGUMENTS...
#     rspec.rb list REPORT FILES...
#
# Ruby measures from the start, so the project's SimpleCov is not needed, and is kept from reporting.

require 'coverage'

# Parity's side of a run.
module Parity
  # Writes the results as JUnit, for which RSpec has no formatter.
  class Junit
    # @param output [IO]
    def initialize(output)
      @output = output
      @messages = []
    end

    # @param notification [RSpec::Core::Notifications::MessageNotification]
    def message(notification)
      @messages << notification.message
    end

    # @param summary [RSpec::Core::Notifications::SummaryNotification]
    def dump_summary(summary)
      cases = summary.examples.map { |example| testcase(example) }
      if summary.errors_outside_of_examples_count.positive?
        # Parity quotes the first lines, so RSpec's preamble is dropped.
        text = @messages.join("\n").sub(%r{\A.*?(?=Failure/Error)}m, '')
        cases << %(<testcase name="outside of examples"><error>#{escape(text)}</error></testcase>)
      end
      @output.puts('<testsuite name="rspec">', *cases, '</testsuite>')
      @output.flush
    end

    private

    # @param example [RSpec::Core::Example]
    # @return [String]
    def testcase(example)
      result = example.execution_result
      note = case result.status
             when :passed then ''
             when :failed then "<failure>#{escape(result.exception&.message)}\n#{escape(example.location)}</failure>"
             else result.pending_exception ? '<skipped type="xfail"/>' : '<skipped/>'
             end
      time = format('%.3f', result.run_time.to_f)
      %(<testcase name="#{escape(example.full_description)}" time="#{time}">#{note}</testcase>)
    end

    # @param text [String, nil]
    # @return [String]
    def escape(text)
      utf8 = text.to_s.dup.force_encoding('UTF-8').scrub
      utf8.gsub(/\e\[[\d;]*m/, '').gsub(/[^\t\n -\uFFFD\u{10000}-\u{10FFFF}]/, '?').encode(xml: :attr)[1..-2]
    end
  end

  module_function

  # @return [Integer] the exit status
  def run(report, results, test, *arguments)
    start_measuring
    # `bundle exec` would load the gem's own `version.rb` before anything is measured.
    require 'bundler/setup' if File.exist?('Gemfile.lock')
    require 'rspec/core'
    select_file(File.expand_path(test), results)
    status = RSpec::Core::Runner.run(['--format', 'progress', *arguments])
    write(report, Coverage.peek_result.select { |path, _| path.start_with?("#{ROOT}/") && File.file?(path) })
    status
  rescue SystemExit
    # Its status may be 0, though the examples after it never ran.
    abort "#{test} called `exit`, which ended RSpec early"
  ensure
    # SimpleCov then takes this for a child process: it checks no threshold, and writes no report.
    SimpleCov.pid = nil if defined?(SimpleCov) && SimpleCov.respond_to?(:pid=)
  end

  # @return [Integer] the exit status
  def list(report, *files)
    write(report, files.to_h { |path| [path, { lines: Coverage.line_stub(path) }] })
    0
  end

  # @return [void]
  def start_measuring
    Coverage.start(lines: true, branches: true, methods: true)
    # Older versions of SimpleCov start it again, which Ruby refuses.
    Coverage.singleton_class.prepend(Module.new { def start(*); end })
  end

  # @param test [String]
  # @param results [String]
  def select_file(test, results)
    RSpec::Core::Formatters.register(Junit, :message, :dump_summary)
    RSpec.configuration.add_formatter(Junit, results)
    # A `--pattern` that starts with a folder would add all its files to the one that is named.
    RSpec.configuration.define_singleton_method(:files_to_run) { [test] }
  end

  # @param report [String]
  # @param files [Hash{String => Hash}]
  def write(report, files)
    require 'json'
    coverage = files.to_h { |path, counts| [path, without_hidden(counts, hidden_lines(path))] }
    File.write(report, JSON.generate('RSpec' => { 'coverage' => coverage }))
  end

  # @param counts [Hash] in which a branch or a method is an array that ends with its four coordinates
  # @param hidden [Array<Boolean>]
  # @return [Hash]
  def without_hidden(counts, hidden)
    shown = ->(kind) { counts.fetch(kind, {}).reject { |place, _| hidden[place[-4] - 1] } }
    methods = Hash.new(0)
    # A class may have no name, or an `inspect` of its own.
    shown[:methods].each { |(_, *place), hits| methods[[nil, *place]] += hits }
    lines = counts[:lines].zip(hidden).map { |hits, hides| hits unless hides }
    { lines: lines, branches: shown[:branches], methods: methods }
  end

  # @param path [String]
  # @return [Array<Boolean>] for each line, whether it lies between two of SimpleCov's `# :nocov:`
  def hidden_lines(path)
    lines = File.binread(path).lines
    marks = lines.each_index.select { |index| lines[index].match?(/^\s*#\s*:nocov:/) }
    hidden = Array.new(lines.size, false)
    # One that is never closed hides nothing, or a slip would exempt the rest of the file.
    marks.each_slice(2) { |first, last| hidden.fill(true, first...last) if last }
    hidden
  end

  # The project's root, in whose `.parity/runners` this file lies.
  ROOT = File.expand_path('../../..', __dir__)
end

exit Parity.public_send(*ARGV.slice!(0..))

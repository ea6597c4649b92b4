# frozen_string_literal: true

# Makes RSpec, Minitest and test-unit write a JUnit report and run only some files, however they are started.
# RUBYOPT loads this before Bundler, so it must not load a gem: that would fix the gem's version.
module IffgatePlugin
  FOLDER = ENV["IFFGATE_REPORTS"]
  FILES = ENV.fetch("IFFGATE_FILES", "").split("\n")
  ROOT = "#{ENV.fetch("IFFGATE_SCRATCH", Dir.pwd)}/"

  class << self
    # A test may start a test run of its own, which must not report.
    def start
      return if @cases

      ENV.delete("IFFGATE_REPORTS")
      @cases = []
    end

    def wanted?(file)
      FILES.empty? || file.nil? || FILES.include?(File.expand_path(file))
    end

    def add(group, name, file, tag = nil, message = "", detail = "")
      outcome = tag ? "<#{tag} message=#{quoted(message)}>#{clean(detail).encode(xml: :text)}</#{tag}>" : ""
      place = file ? " file=#{quoted(relative(file))}" : ""
      @cases << "<testcase classname=#{quoted(group)} name=#{quoted(name)}#{place}>#{outcome}</testcase>\n"
    end

    def add_error(group, name, file, error, is_assertion)
      message = is_assertion ? error.message.strip : "#{error.class}: #{error.message}"
      frames = (error.backtrace || []).select { |frame| frame.start_with?(ROOT, ".") }
      add(group, name, file, is_assertion ? "failure" : "error", message, [message, *frames].join("\n"))
    end

    def write
      File.write("#{FOLDER}/report-#{Process.pid}.xml", "<testsuite>\n#{@cases.join}</testsuite>\n")
    end

    def relative(file)
      File.expand_path(file).delete_prefix(ROOT)
    end

    private

    def clean(text)
      text.to_s.dup.force_encoding("UTF-8").scrub.gsub(/\e\[[\d;]*m/, "").gsub(/[\x00-\x08\x0b-\x1f\uFFFE\uFFFF]/, "?")
    end

    def quoted(text)
      clean(text).encode(xml: :attr).gsub("\n", "&#10;")
    end
  end

  # Prepended to RSpec::Core::Configuration.
  module RSpecFiles
    def files_to_run
      super.select { |file| IffgatePlugin.wanted?(file) }
    end

    def fail_fast
      false
    end
  end

  # Prepended to RSpec::Core::Reporter.
  module RSpecResults
    def example_finished(example)
      IffgatePlugin.start
      result = example.execution_result
      file = example.metadata[:rerun_file_path] || example.file_path
      place = [IffgatePlugin.relative(file), example.full_description.strip, file]
      if (error = example.exception)
        IffgatePlugin.add_error(*place, error, error.class.name.to_s.start_with?("RSpec::"))
      else
        IffgatePlugin.add(*place, result.status == :pending ? "skipped" : nil, result.pending_message)
      end
      super
    end

    def start(*)
      IffgatePlugin.start
      super
    end

    def notify_non_example_exception(error, context)
      IffgatePlugin.start
      file = context[/while loading (\S+)\.$/, 1]
      IffgatePlugin.add_error("", file ? IffgatePlugin.relative(file) : context, file, error, false)
      super
    end

    def finish
      IffgatePlugin.start
      IffgatePlugin.write
      super
    end
  end

  # Prepended to Minitest::CompositeReporter.
  module MinitestResults
    def start
      IffgatePlugin.start
      Minitest::Runnable.runnables.each { |suite| suite.singleton_class.prepend(MinitestFiles) } unless FILES.empty?
      super
    end

    def record(result)
      # The number in a spec's name changes whenever a test is added above it.
      place = [result.klass.to_s.gsub("::", "."), result.name.sub(/\Atest_\d{4}_/, ""), result.source_location&.first]
      if result.skipped?
        IffgatePlugin.add(*place, "skipped", result.failure.message)
      elsif result.failure
        IffgatePlugin.add_error(*place, result.error? ? result.failure.error : result.failure, !result.error?)
      else
        IffgatePlugin.add(*place)
      end
      super
    end

    def report
      IffgatePlugin.write
      super
    end
  end

  # Prepended to each class of Minitest's tests.
  module MinitestFiles
    def runnable_methods
      super.select { |name| IffgatePlugin.wanted?(instance_method(name).source_location&.first) }
    end
  end

  # Prepended to Test::Unit::TestCase.
  module TestUnitResults
    def run(result)
      file = method(method_name).source_location&.first
      return unless IffgatePlugin.wanted?(file)
      # A test may run a test case of its own, with a result of its own.
      return super unless result.equal?(TestUnitRun.result)

      known = result.faults.size
      super
      faults = result.faults.drop(known).grep_v(Test::Unit::Notification)
      place = [self.class.name.to_s.gsub("::", "."), method_name.to_s, file]
      fault = faults.grep(Test::Unit::Error).first || faults.grep(Test::Unit::Failure).first || faults.first
      case fault
      when nil then IffgatePlugin.add(*place)
      when Test::Unit::Error then IffgatePlugin.add_error(*place, fault.exception, false)
      when Test::Unit::Failure then IffgatePlugin.add(*place, "failure", fault.message, fault.long_display)
      else IffgatePlugin.add(*place, "skipped", fault.message)
      end
    end
  end

  # Prepended to Test::Unit::UI::TestRunnerMediator.
  module TestUnitRun
    singleton_class.attr_accessor :result

    def run_suite(result = nil)
      return super if TestUnitRun.result || !result

      TestUnitRun.result = result
      IffgatePlugin.start
      super.tap { IffgatePlugin.write }
    end
  end

  EXTENSIONS = {
    "RSpec::Core::Configuration" => RSpecFiles,
    "RSpec::Core::Reporter" => RSpecResults,
    "Minitest::CompositeReporter" => MinitestResults,
    "Test::Unit::TestCase" => TestUnitResults,
    "Test::Unit::UI::TestRunnerMediator" => TestUnitRun
  }.freeze

  if FOLDER
    name_of = Module.instance_method(:name)
    TracePoint.new(:end) do |point|
      extension = EXTENSIONS[name_of.bind(point.self).call]
      point.self.prepend(extension) if extension
    end.enable
  end
end

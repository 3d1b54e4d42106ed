AllCops:
  TargetRubyVersion: 3.0
  NewCops: enable
  SuggestExtensions: false
  Exclude: ["build*/**/*"]

# As in the C and Python code: 100 columns, double quotes, and a function fits a screen.
Layout/LineLength:
  Max: 100
Style/StringLiterals:
  EnforcedStyle: double_quotes
Style/StringLiteralsInInterpolation:
  EnforcedStyle: double_quotes
Style/Documentation:
  Exclude: ["tests/**/*"]
# A term is compared with 0 by an operator.
Style/NumericPredicate:
  Enabled: false
Metrics/MethodLength:
  Max: 20
Metrics/AbcSize:
  Max: 25
  Exclude: ["**/*_test.rb"]
Metrics/ClassLength:
  Max: 200
Metrics/ParameterLists:
  CountKeywordArgs: false

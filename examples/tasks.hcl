# Agent tasks: run_cua_task, run_multi_cua_tasks and get_task. See docs/from-cua.md.

model "anthropic" {
  name        = env("MODEL_NAME")
  api_key     = env("ANTHROPIC_API_KEY")
  max_steps   = 50 # replies in one task
  keep_images = 3  # the newest screenshots that the model still sees
}

# Or any server that speaks OpenAI's Chat Completions, with a model that takes tools and images:
# model "openai" {
#   name     = env("MODEL_NAME")
#   base_url = "http://127.0.0.1:11434/v1" # leave it out for OpenAI itself, and set api_key
# }

desktop "xvfb" {
  max = 5 # also how many concurrent tasks run at once
}

# The model gets the tools of these plugins.
plugin "data_collection" "screenshot" { builtin = "screenshot" }
plugin "data_collection" "uicollector" { builtin = "uicollector" }
plugin "action" "guiexec" { builtin = "guiexec" }
